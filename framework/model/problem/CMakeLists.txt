nestim_add_stage(problem
  SOURCES builder.cpp columns.cpp compile.cpp curve_instance.cpp dataset.cpp inputs.cpp
          link.cpp monotone.cpp objective.cpp parameter.cpp refusal.cpp response.cpp roles.cpp
          sample.cpp typed_density.cpp
  AFTER optimize formula data plan result)
