nestim_add_stage(result SOURCES comparison.cpp comparison_profiles.cpp fit.cpp simulation.cpp totals.cpp
  AFTER plan)
