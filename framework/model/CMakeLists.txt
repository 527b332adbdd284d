nestim_add_stage(model
  SOURCES arguments.cpp estimator_view.cpp guess.cpp layout.cpp likelihood.cpp model.cpp
          observations.cpp squares.cpp
  AFTER problem)
