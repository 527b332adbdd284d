nestim_add_stage(problem
  SOURCES builder.cpp columns.cpp compile.cpp computed.cpp constraints.cpp curve_instance.cpp
          dataset.cpp factors.cpp inputs.cpp levels.cpp link.cpp made_columns.cpp monotone.cpp
          objective.cpp parameter.cpp random.cpp random_ends.cpp random_terms.cpp refusal.cpp
          response.cpp roles.cpp sample.cpp shared_rows.cpp typed_density.cpp
  AFTER optimize formula data plan result)
