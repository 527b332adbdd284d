add_subdirectory(columns)
add_subdirectory(problem)

nestim_add_stage(model
  SOURCES arguments.cpp boundary.cpp censoring.cpp constraints.cpp density.cpp draw.cpp estimator_view.cpp guess.cpp
          layout.cpp least_squares.cpp least_squares_blocks.cpp
          model.cpp objective.cpp observations.cpp
          drawn_groups.cpp priors.cpp recorder.cpp scales.cpp
          random/choice.cpp random/conditional.cpp random/group_modes.cpp random/hermite.cpp
          random/group_density.cpp random/joint_gaps.cpp random/lattice.cpp random/mode_survey.cpp
          random/integrator.cpp random/joint.cpp random/marginal.cpp random/quadrature.cpp
          random/varying_curve.cpp random/ridges.cpp
          random/centred_spreads.cpp random/centring.cpp random/working_point.cpp
          random/all_levels.cpp random/linear.cpp random/precision.cpp random/sparse_cholesky.cpp
          random/sparse_laplace.cpp random/sparse_laplace_mode.cpp
  AFTER problem)

# Eigen is slow to compile, so one file reads it. Under a name of its own, the linker cannot merge
# it with a program's Eigen, which may be built for another CPU.
get_target_property(eigen_folder Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(random/sparse_cholesky.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-isystem${eigen_folder};-fvisibility=hidden"
  COMPILE_DEFINITIONS "Eigen=NestimEigen;EIGEN_MPL2_ONLY")
