nestim_add_test(fit
  SOURCES nesting.cpp information.cpp invariance.cpp likelihood.cpp mistakes.cpp ranges.cpp shifts.cpp
          statuses.cpp strategies.cpp weibull.cpp
  USES nestim_study NEEDS nestim_plugins)

nestim_add_test(model
  SOURCES boundary.cpp evaluation.cpp extremes.cpp mixture.cpp normal_regression.cpp uniform.cpp
  USES nestim_study nestim_test_families NEEDS nestim_plugins)

nestim_add_test(joint SOURCES joint.cpp USES nestim_study NEEDS nestim_plugins)

nestim_add_test(likelihoods SOURCES counts.cpp entry.cpp shapes.cpp typed.cpp
  USES nestim_study NEEDS nestim_plugins)
