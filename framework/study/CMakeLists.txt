nestim_add_stage(study SOURCES fit.cpp fitter.cpp prepared.cpp AFTER strategy)
