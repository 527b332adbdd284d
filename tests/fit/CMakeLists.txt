nestim_add_test(fit
  SOURCES nesting.cpp invariance.cpp likelihood.cpp mistakes.cpp shifts.cpp statuses.cpp
          strategies.cpp weibull.cpp
  USES nestim_study NEEDS nestim_plugins)
