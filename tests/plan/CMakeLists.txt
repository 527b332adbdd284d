nestim_add_test(plan SOURCES mistakes.cpp overrides.cpp reading.cpp USES nestim_plan)
