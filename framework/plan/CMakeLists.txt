find_package(tomlplusplus REQUIRED)

nestim_add_stage(plan
  SOURCES field.cpp keys.cpp node.cpp overrides.cpp plan.cpp read.cpp read_data.cpp read_model.cpp
          models.cpp read_figures.cpp read_models.cpp read_strategies.cpp read_study.cpp suites.cpp
          keywords.cpp nesting_check.cpp syntax_remedy.cpp write.cpp
  AFTER support
  USES tomlplusplus::tomlplusplus)

# Embeds the plans of suites/, as the entries of a table of suites, names and texts.
file(GLOB plans CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/suites/*/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plans})
set(entries "")
foreach(plan IN LISTS plans)
  string(REGEX MATCH "([^/]+)/([^/]+)\\.toml$" name "${plan}")
  file(READ ${plan} text)
  string(APPEND entries "{\"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_2}\", R\"plan(${text})plan\"},\n")
endforeach()
file(CONFIGURE OUTPUT suite_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(nestim_plan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
