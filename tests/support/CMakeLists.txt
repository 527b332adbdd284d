nestim_add_test(support SOURCES parallel.cpp random.cpp USES nestim_support)
