add_subdirectory(writers)

nestim_add_stage(report
  SOURCES bands_csv.cpp comparison.cpp comparison_table.cpp fits.cpp fits_columns.cpp fits_csv.cpp
          fits_json.cpp fits_prose.cpp fits_table.cpp fits_terms.cpp plugins.cpp
          plugins_describe.cpp simulation.cpp simulation_table.cpp
          fits_details.cpp fits_predictions.cpp fits_summary.cpp fits_tests.cpp trace_csv.cpp
          fits_heading.cpp fits_ranking.cpp fits_effects.cpp results.cpp
  AFTER inference output registry result)

add_subdirectory(pictures)
