add_subdirectory(columns)
add_subdirectory(problem)

nestim_add_stage(model
  SOURCES arguments.cpp boundary.cpp censoring.cpp constraints.cpp density.cpp draw.cpp estimator_view.cpp guess.cpp
          layout.cpp least_squares.cpp model.cpp naming.cpp objective.cpp observations.cpp
          priors.cpp recorder.cpp scales.cpp
          random/choice.cpp random/conditional.cpp random/group_modes.cpp random/hermite.cpp
          random/integrator.cpp random/joint.cpp random/marginal.cpp random/quadrature.cpp
          random/varying_curve.cpp random/working_point.cpp
  AFTER problem)
