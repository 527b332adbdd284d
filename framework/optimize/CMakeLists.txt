nestim_add_stage(optimize
  SOURCES active_set.cpp arrow_root.cpp augmented_lagrangian.cpp constrained_target.cpp constraints.cpp
          crossing.cpp extreme.cpp hessian_root.cpp local_search.cpp multistart.cpp nesting.cpp
          nesting_blocks.cpp nesting_constraints.cpp nesting_derivatives.cpp objective.cpp optimality.cpp
          penalized.cpp preconditioner.cpp profile.cpp restoration.cpp schur.cpp schur_blocks.cpp
          secant.cpp space.cpp stall.cpp target_profile.cpp
  AFTER registry)
