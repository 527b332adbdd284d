nestim_add_stage(search
  SOURCES curve_start.cpp descent.cpp search.cpp shift_approach.cpp shift_scan.cpp
          shift_search.cpp solver.cpp start.cpp subset_search.cpp curve/anatomy.cpp
          curve/draws.cpp curve/explorer.cpp curve/landmarks.cpp curve/limit.cpp
          curve/projection.cpp curve/scrutiny.cpp curve/search.cpp curve/subsample.cpp
          curve/symmetry.cpp curve/transect.cpp curve/valleys.cpp
  AFTER verdict)
