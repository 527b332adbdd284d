find_package(nlohmann_json REQUIRED)

nestim_add_test(simulate SOURCES command.cpp draw.cpp study.cpp
  USES nestim_files nestim_study nestim_report nlohmann_json::nlohmann_json
  NEEDS nestim_program nestim_plugins)
target_compile_definitions(test_simulate PRIVATE
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
