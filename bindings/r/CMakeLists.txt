# R builds the package itself. This target only tells clang-tidy how its sources are compiled.
find_package(PkgConfig REQUIRED)
pkg_check_modules(R REQUIRED IMPORTED_TARGET libR)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(nestim_r OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(nestim_r PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(nestim_r PRIVATE nestim_shared PkgConfig::R)
