nestim_add_stage(study
  SOURCES attempt.cpp attempt_bytes.cpp bands.cpp collation.cpp compare.cpp contest.cpp
          empirical.cpp experiment.cpp fit.cpp fitter.cpp lineup.cpp orthogonal_error.cpp
          portraits.cpp prepared.cpp replicator.cpp scoring.cpp simulate.cpp surface.cpp tally.cpp
          terrain.cpp truth.cpp views.cpp
  AFTER inference)
