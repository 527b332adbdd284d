nestim_add_test(fit
  SOURCES chain.cpp invariance.cpp likelihood.cpp mistakes.cpp shifts.cpp statuses.cpp
          strategies.cpp weibull.cpp
  USES nestim_study NEEDS nestim_plugins)
