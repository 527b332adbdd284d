nestim_add_stage(picture
  SOURCES comparison_grid.cpp comparison_page.cpp criterion_figures.cpp distribution_figure.cpp figure.cpp
          fit_page.cpp groups_figure.cpp layers.cpp objective_figures.cpp page.cpp
          placing.cpp scale.cpp simulation_page.cpp titles.cpp
          curve_figure.cpp dots.cpp effects_figure.cpp expected_figures.cpp residual_figure.cpp
          charts/covariate_figures.cpp charts/density_figures.cpp charts/panels.cpp
          charts/paper_figures.cpp charts/quantile_figure.cpp charts/survival_figures.cpp
  AFTER report)
nestim_optimize_lightly(nestim_picture)

# It starts a process, and so is no part of the library.
nestim_add_stage(gnuplot SOURCES gnuplot.cpp report_files.cpp script.cpp subprocess.cpp
  AFTER files picture plan)
nestim_optimize_lightly(nestim_gnuplot)
