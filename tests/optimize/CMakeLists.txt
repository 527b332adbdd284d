nestim_add_test(optimize
  SOURCES arrow.cpp constraints.cpp crossing.cpp local_search.cpp multistart.cpp nesting.cpp
          optimality.cpp preconditioner.cpp profile.cpp quadratic_program.cpp schur.cpp space.cpp
          target_profile.cpp
  USES nestim_optimize
  NEEDS minimizer-newton minimizer-levenberg-marquardt minimizer-closed-form minimizer-sqp)
