nestim_add_stage(study
  SOURCES bands.cpp fit.cpp fitter.cpp orthogonal_error.cpp prepared.cpp
  AFTER inference)
target_sources(nestim_study PRIVATE
  attempt.cpp attempt_bytes.cpp compare.cpp contest.cpp lineup.cpp scoring.cpp)
