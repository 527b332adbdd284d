nestim_add_stage(check
  SOURCES check.cpp checklist.cpp curve.cpp distribution.cpp estimator.cpp family.cpp host.cpp
          integral.cpp minimizer.cpp recovery.cpp
  AFTER plan study)
nestim_optimize_lightly(nestim_check)
