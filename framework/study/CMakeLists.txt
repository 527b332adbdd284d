nestim_add_stage(study
  SOURCES bands.cpp collation.cpp experiment.cpp fit.cpp fitter.cpp orthogonal_error.cpp prepared.cpp
          replicator.cpp simulate.cpp tally.cpp truth.cpp
  AFTER inference)
target_sources(nestim_study PRIVATE
  attempt.cpp attempt_bytes.cpp compare.cpp contest.cpp lineup.cpp scoring.cpp)
