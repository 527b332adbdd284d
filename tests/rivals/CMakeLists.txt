find_package(nlohmann_json REQUIRED)

nestim_add_test(rivals SOURCES headings.cpp hints.cpp plans.cpp ranking.cpp
  USES nlohmann_json::nlohmann_json
  NEEDS nestim_program nestim_plugins)
target_compile_definitions(test_rivals PRIVATE
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
