nestim_add_stage(solve
  SOURCES audience.cpp constrained_search.cpp coordinates.cpp criterion.cpp curve_restarts.cpp
          curve_squares.cpp curve_start.cpp degenerate.cpp diagnose.cpp diagnosis.cpp estimation.cpp
          examination.cpp explanation.cpp gaps.cpp implicit_knot.cpp kinks.cpp knots.cpp
          last_step.cpp objective_descent.cpp objective_scales.cpp objective_search.cpp optima.cpp
          options.cpp plateau.cpp raw.cpp redundancy.cpp references.cpp restarts.cpp runaway.cpp
          scatter.cpp search.cpp separation.cpp size_limits.cpp solver.cpp solver_estimates.cpp
          solver_planned.cpp solver_starts.cpp start.cpp strategy.cpp subsample.cpp subsets.cpp
          trend.cpp typed_starts.cpp
          boundary/barrier.cpp boundary/scan.cpp boundary/search.cpp
          components/digest.cpp components/jumps.cpp components/numbering.cpp components/search.cpp
          components/sites.cpp components/spikes.cpp components/starts.cpp
          curve/design_points.cpp curve/draws.cpp curve/exploration.cpp curve/levels.cpp
          curve/limit.cpp curve/projection.cpp curve/search.cpp curve/stopping.cpp
          curve/structure.cpp curve/symmetry.cpp curve/transect.cpp
          random/all_or_none.cpp random/diagnose.cpp random/level_density.cpp random/nodes.cpp
          random/search.cpp random/start.cpp random/survey.cpp
  AFTER model)
