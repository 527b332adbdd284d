nestim_add_test(estimators SOURCES likelihoods.cpp odr.cpp oml.cpp USES nestim_study
  NEEDS nestim_plugins)
