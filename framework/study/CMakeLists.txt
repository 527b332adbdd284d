nestim_add_stage(study SOURCES fit.cpp fitter.cpp orthogonal_error.cpp prepared.cpp AFTER strategy)
