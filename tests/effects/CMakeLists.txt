find_package(nlohmann_json REQUIRED)

nestim_add_test(effects SOURCES groups.cpp other_features.cpp samples.cpp
  USES nestim_study nestim_picture nlohmann_json::nlohmann_json NEEDS nestim_plugins)
target_compile_definitions(test_effects PRIVATE NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
