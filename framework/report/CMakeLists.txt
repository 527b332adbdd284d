nestim_add_stage(report
  SOURCES bands_csv.cpp comparison.cpp comparison_table.cpp csv_writer.cpp fits.cpp
          fits_columns.cpp fits_csv.cpp fits_json.cpp fits_prose.cpp fits_table.cpp fits_terms.cpp
          json_writer.cpp numbers.cpp output_file.cpp plugins.cpp plugins_describe.cpp progress.cpp
          simulation.cpp simulation_table.cpp temporary_file.cpp text_table.cpp
  AFTER support registry result)
