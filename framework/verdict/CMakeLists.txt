nestim_add_stage(verdict
  SOURCES judge.cpp redundancy.cpp stationarity.cpp verdict.cpp
  AFTER strategy)
