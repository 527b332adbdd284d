nestim_add_stage(strategy
  SOURCES chain.cpp chain_derivatives.cpp criterion.cpp curve_anatomy.cpp curve_draws.cpp curve_explorer.cpp curve_search.cpp
          curve_symmetry.cpp landmarks.cpp projection.cpp subsample.cpp
          curve_start.cpp descent.cpp elimination.cpp judge.cpp landscape.cpp
          options.cpp point.cpp redundancy.cpp search.cpp shift_scan.cpp solver.cpp start.cpp stationarity.cpp strategy.cpp
          subset_search.cpp verdict.cpp
  AFTER model)
