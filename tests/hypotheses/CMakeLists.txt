nestim_add_test(hypotheses SOURCES irregular.cpp mistakes.cpp outputs.cpp regular.cpp
  USES nestim_study nestim_report NEEDS nestim_plugins)
