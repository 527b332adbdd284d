nestim_add_stage(study
  SOURCES bands.cpp fit.cpp fitter.cpp orthogonal_error.cpp prepared.cpp
  AFTER inference)
