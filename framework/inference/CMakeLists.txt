nestim_add_stage(inference
  SOURCES bootstrap.cpp conditional.cpp contours.cpp covariance.cpp cutoff.cpp derived.cpp
          distance.cpp inference.cpp interval_search.cpp level_function.cpp normalization.cpp pit.cpp predictor.cpp
          profile_intervals.cpp quantity.cpp quantity_target.cpp region.cpp seeds.cpp setting.cpp
          surrogates.cpp
          grid.cpp inverse.cpp mean.cpp quadrature.cpp region_ends.cpp resolver.cpp spread_target.cpp summary.cpp
          tests/goodness.cpp tests/hypotheses.cpp tests/irregularity.cpp tests/p_values.cpp tests/probes.cpp tests/restricted_fit.cpp
          tests/restriction.cpp tests/tester.cpp
          effects.cpp group_estimates.cpp
  AFTER solve
  USES Boost::headers)
