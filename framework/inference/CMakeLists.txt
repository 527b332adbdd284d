find_package(Boost 1.74 REQUIRED)

nestim_add_stage(inference
  SOURCES bootstrap.cpp conditional.cpp covariance.cpp cutoff.cpp derived.cpp distance.cpp
          inference.cpp level_function.cpp pit.cpp predictor.cpp profile_intervals.cpp quantity.cpp
          region.cpp setting.cpp surrogates.cpp
  AFTER solve
  USES Boost::headers)
