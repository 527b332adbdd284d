nestim_add_stage(output
  SOURCES csv_writer.cpp json_writer.cpp numbers.cpp output_file.cpp progress.cpp
          temporary_file.cpp text_table.cpp latex.cpp markdown.cpp typeset.cpp
  AFTER support)
