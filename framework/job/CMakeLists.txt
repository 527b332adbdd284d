nestim_add_stage(job
  SOURCES bands.cpp fitter.cpp orthogonal_error.cpp prepared.cpp
  AFTER inference)
