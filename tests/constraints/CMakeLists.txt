nestim_add_test(constraints SOURCES equivalents.cpp verdicts.cpp USES nestim_study NEEDS nestim_plugins)
