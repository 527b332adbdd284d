nestim_add_stage(study
  SOURCES bands.cpp fit.cpp fitter.cpp labels.cpp orthogonal_error.cpp plan_data.cpp prepared.cpp
          outline.cpp packing.cpp ranking.cpp rivals.cpp
          refitter.cpp trace.cpp diagnostics/landscape.cpp
          compare/attempt.cpp compare/benchmark.cpp compare/compare.cpp
          compare/progress.cpp compare/run_observer.cpp compare/scoring.cpp compare/selection.cpp
          compare/standard.cpp compare/sweep.cpp diagnostics/diagnostics.cpp
          diagnostics/empirical.cpp diagnostics/profile_curves.cpp diagnostics/surface.cpp
          diagnostics/choice.cpp diagnostics/design.cpp diagnostics/frequencies.cpp
          diagnostics/proportions.cpp diagnostics/regression_view.cpp
          diagnostics/charts/charts.cpp diagnostics/charts/covariate.cpp
          diagnostics/charts/densities.cpp diagnostics/charts/life_table.cpp
          diagnostics/charts/paper.cpp diagnostics/charts/pool.cpp diagnostics/charts/population.cpp
          diagnostics/charts/quantiles.cpp diagnostics/charts/scene.cpp
          diagnostics/charts/strata.cpp diagnostics/charts/suits.cpp diagnostics/charts/survival.cpp
          diagnostics/views.cpp simulate/collation.cpp simulate/experiment.cpp
          simulate/replicator.cpp simulate/simulate.cpp simulate/tally.cpp simulate/truth.cpp
          tests.cpp analysis.cpp nested_test.cpp new_rows.cpp resolved.cpp
  AFTER inference)
