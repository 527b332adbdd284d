find_package(nlohmann_json REQUIRED)

nestim_add_test(cli SOURCES analyses.cpp chains.cpp fit.cpp insight.cpp objectives.cpp scarcity.cpp
  starts.cpp usage.cpp USES nlohmann_json::nlohmann_json
  NEEDS nestim_program nestim_plugins)
target_compile_definitions(test_cli PRIVATE
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
if(NESTIM_SANITIZE)
  target_compile_definitions(test_cli PRIVATE NESTIM_SANITIZED)
endif()
if(CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(test_cli PRIVATE NESTIM_EMULATED)
endif()
