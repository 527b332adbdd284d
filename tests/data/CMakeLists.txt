nestim_add_test(data SOURCES layouts.cpp refusals.cpp where.cpp table.cpp USES nestim_data)
