# In the order that data flow: a stage reads only stages above it.
add_subdirectory(support)
add_subdirectory(registry)
add_subdirectory(formula)
add_subdirectory(data)
add_subdirectory(plan)
add_subdirectory(result)
add_subdirectory(optimize)
add_subdirectory(model)
add_subdirectory(solve)
add_subdirectory(inference)
add_subdirectory(study)
add_subdirectory(report)
add_subdirectory(cli)

# Shared, so that it can find the plugins beside itself, and its users need none of its libraries'
# headers. The stages that <nestim/nestim.hpp> shows go in whole, and the others stay hidden.
add_library(nestim_shared SHARED)
add_library(nestim::nestim ALIAS nestim_shared)
foreach(stage support registry data plan result study output report picture)
  target_sources(nestim_shared PRIVATE $<TARGET_OBJECTS:nestim_${stage}>)
endforeach()
target_link_libraries(nestim_shared PRIVATE nestim_study nestim_picture)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(nestim_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
endif()
target_include_directories(nestim_shared SYSTEM INTERFACE $<BUILD_INTERFACE:${NESTIM_INCLUDE_ROOT}>)
target_compile_features(nestim_shared INTERFACE cxx_std_20)
set_target_properties(nestim_shared PROPERTIES
  OUTPUT_NAME nestim EXPORT_NAME nestim LINKER_LANGUAGE CXX
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(nestim_shared nestim_plugins)
