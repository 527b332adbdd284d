find_package(nlohmann_json REQUIRED)

nestim_add_test(predictions SOURCES calibration.cpp grid.cpp means.cpp output.cpp
  USES nestim_study nestim_report nlohmann_json::nlohmann_json NEEDS nestim_plugins)
