find_package(Boost 1.74 REQUIRED)

nestim_add_stage(inference
  SOURCES bootstrap.cpp coefficient_profile.cpp crossing.cpp derived.cpp distance.cpp
          inference.cpp level_profile.cpp marginal.cpp placement.cpp predictor.cpp
          profile_intervals.cpp quantity.cpp quantity_profile.cpp quick_profile.cpp region.cpp
          rule.cpp setting.cpp sparse_factor.cpp wide_profile.cpp
  AFTER search
  USES Boost::headers)
