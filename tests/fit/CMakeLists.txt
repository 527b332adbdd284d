nestim_add_test(fit
  SOURCES chain.cpp invariance.cpp likelihood.cpp mistakes.cpp statuses.cpp strategies.cpp
          weibull.cpp
  USES nestim_study NEEDS nestim_plugins)
