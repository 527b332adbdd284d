nestim_add_test(stated SOURCES columns.cpp factors.cpp links.cpp
  USES nestim_study NEEDS nestim_plugins)
