nestim_add_test(marginal SOURCES derivatives.cpp estimates.cpp offsets.cpp verdicts.cpp USES nestim_study NEEDS nestim_plugins)
