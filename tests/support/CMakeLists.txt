nestim_add_test(support SOURCES bucket_sort.cpp kaplan_meier.cpp labels.cpp parallel.cpp random.cpp
                small_vector.cpp USES nestim_support)
