nestim_add_stage(result SOURCES comparison.cpp fit.cpp simulation.cpp)
