find_package(Boost 1.74 REQUIRED)

nestim_add_stage(inference
  SOURCES bootstrap.cpp coefficient_profile.cpp crossing.cpp derived.cpp distance.cpp
          inference.cpp marginal.cpp predictor.cpp profile_intervals.cpp quantity.cpp
          quantity_profile.cpp region.cpp rule.cpp setting.cpp wide_profile.cpp
  AFTER search
  USES Boost::headers)
