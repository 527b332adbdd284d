get_directory_property(minimizer_targets DIRECTORY ${PROJECT_SOURCE_DIR}/plugins BUILDSYSTEM_TARGETS)
nestim_add_test(minimizers
  SOURCES host.cpp contract.cpp accuracy.cpp constraints.cpp raw.cpp libraries.cpp
  USES nestim_check
  NEEDS ${minimizer_targets})
# Fresh memory is filled with rubbish, so that a library that reads it unset fails here.
set_tests_properties(minimizers PROPERTIES ENVIRONMENT MALLOC_PERTURB_=165)
