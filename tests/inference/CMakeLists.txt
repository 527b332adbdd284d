nestim_add_test(inference
  SOURCES bands.cpp cutoffs.cpp evidence.cpp intervals.cpp supports.cpp surrogates.cpp
  USES nestim_study NEEDS nestim_plugins)
