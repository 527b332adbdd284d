nestim_add_stage(output
  SOURCES csv_writer.cpp html.cpp json_writer.cpp numbers.cpp text_table.cpp latex.cpp markdown.cpp
          typeset.cpp
  AFTER support)

# These print and catch signals, and so are no part of the library.
nestim_add_stage(files SOURCES format_choice.cpp output_file.cpp progress.cpp temporary_file.cpp
  AFTER output)
