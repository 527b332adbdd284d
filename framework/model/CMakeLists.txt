add_subdirectory(columns)
add_subdirectory(problem)

nestim_add_stage(model
  SOURCES arguments.cpp draw.cpp estimator_view.cpp guess.cpp layout.cpp likelihood.cpp model.cpp
          observations.cpp recorder.cpp scales.cpp squares.cpp
  AFTER problem)
