find_package(nlohmann_json REQUIRED)

nestim_add_test(report SOURCES formats.cpp markup.cpp output_file.cpp tables.cpp text.cpp
  USES nestim_files nestim_report nlohmann_json::nlohmann_json)
