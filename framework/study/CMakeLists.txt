nestim_add_stage(study
  SOURCES fit.cpp plan_data.cpp compare/attempt.cpp compare/compare.cpp
          compare/contest.cpp compare/lineup.cpp compare/scoring.cpp simulate/collation.cpp
          simulate/experiment.cpp simulate/replicator.cpp simulate/simulate.cpp simulate/tally.cpp
          simulate/truth.cpp
  AFTER portrait)
