nestim_add_stage(data
  SOURCES table.cpp source.cpp cell.cpp number.cpp factor_builder.cpp row_filter.cpp
          table_source.cpp input.cpp splitter.cpp sample.cpp layout.cpp totals.cpp collector.cpp
          closing_lines.cpp file_source.cpp
  AFTER support formula)
