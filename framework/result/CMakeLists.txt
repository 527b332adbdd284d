nestim_add_stage(result SOURCES fit.cpp simulation.cpp)
