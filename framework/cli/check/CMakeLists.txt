nestim_add_stage(check
  SOURCES blocks.cpp check.cpp checklist.cpp curve.cpp derivatives.cpp distribution.cpp
          enumeration.cpp estimator.cpp family.cpp host.cpp instances.cpp integral.cpp member.cpp
          minimizer.cpp objective.cpp probabilities.cpp quadrature.cpp recovery.cpp ruler.cpp
          shortcuts.cpp support.cpp symmetries.cpp trials.cpp
  AFTER isolation plan study)
nestim_optimize_lightly(nestim_check)
