nestim_add_stage(portrait
  SOURCES empirical.cpp portraits.cpp surface.cpp terrain.cpp views.cpp
  AFTER job)
