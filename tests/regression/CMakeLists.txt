nestim_add_test(regression
  SOURCES criteria.cpp knots.cpp linear_algebra.cpp names.cpp search.cpp statuses.cpp
  USES nestim_study NEEDS nestim_plugins)
