nestim_add_stage(study
  SOURCES attempt.cpp attempt_bytes.cpp bands.cpp collation.cpp compare.cpp contest.cpp
          experiment.cpp fit.cpp fitter.cpp lineup.cpp orthogonal_error.cpp prepared.cpp
          replicator.cpp scoring.cpp simulate.cpp tally.cpp truth.cpp
  AFTER inference)
