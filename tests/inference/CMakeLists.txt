nestim_add_test(inference
  SOURCES bands.cpp intervals.cpp
  USES nestim_study NEEDS nestim_plugins)
