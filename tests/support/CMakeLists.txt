nestim_add_test(support SOURCES labels.cpp parallel.cpp random.cpp USES nestim_support)
