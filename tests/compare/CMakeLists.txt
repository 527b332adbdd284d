find_package(nlohmann_json REQUIRED)

set(rogue_dir ${CMAKE_CURRENT_BINARY_DIR}/plugins)
nestim_add_plugin(rogue KIND minimizer SOURCES rogue.cpp DIRECTORY ${rogue_dir})
nestim_add_plugin(spy KIND minimizer SOURCES spy.cpp DIRECTORY ${rogue_dir})

nestim_add_test(compare SOURCES command.cpp contenders.cpp fairness.cpp mishaps.cpp objectives.cpp
  raw.cpp scoring.cpp
  USES nestim_isolation nestim_study nlohmann_json::nlohmann_json
  NEEDS nestim_program nestim_plugins minimizer-rogue minimizer-spy)
target_compile_definitions(test_compare PRIVATE ROGUE_DIR="${rogue_dir}"
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
