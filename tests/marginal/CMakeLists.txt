nestim_add_test(marginal
  SOURCES derivatives.cpp ends.cpp estimates.cpp modes.cpp offsets.cpp verdicts.cpp
  USES nestim_study NEEDS nestim_plugins)
