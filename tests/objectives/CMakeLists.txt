nestim_add_test(objectives SOURCES indefinite_program.cpp statuses.cpp suites.cpp
  USES nestim_study NEEDS nestim_plugins)
target_include_directories(test_objectives PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
