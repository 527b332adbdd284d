nestim_add_test(levels SOURCES fits.cpp roots.cpp USES nestim_study NEEDS nestim_plugins)
