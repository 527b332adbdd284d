nestim_add_stage(study
  SOURCES bands.cpp fit.cpp fitter.cpp labels.cpp orthogonal_error.cpp plan_data.cpp prepared.cpp
          outline.cpp ranking.cpp rivals.cpp
          refitter.cpp trace.cpp diagnostics/landscape.cpp
          compare/attempt.cpp compare/benchmark.cpp compare/compare.cpp
          compare/progress.cpp compare/run_observer.cpp compare/scoring.cpp compare/selection.cpp
          compare/standard.cpp compare/sweep.cpp diagnostics/diagnostics.cpp
          diagnostics/empirical.cpp diagnostics/profile_curves.cpp diagnostics/surface.cpp
          diagnostics/choice.cpp diagnostics/design.cpp diagnostics/frequencies.cpp
          diagnostics/proportions.cpp diagnostics/regression_view.cpp
          diagnostics/charts/charts.cpp diagnostics/charts/covariate.cpp
          diagnostics/charts/densities.cpp diagnostics/charts/life_table.cpp
          diagnostics/charts/paper.cpp diagnostics/charts/pool.cpp diagnostics/charts/population.cpp
          diagnostics/charts/quantiles.cpp diagnostics/charts/scene.cpp
          diagnostics/charts/strata.cpp diagnostics/charts/suits.cpp diagnostics/charts/survival.cpp
          diagnostics/views.cpp simulate/collation.cpp simulate/experiment.cpp
          simulate/replicator.cpp simulate/simulate.cpp simulate/tally.cpp simulate/truth.cpp
          tests.cpp
  AFTER inference)

# Shared, so that it can find the plugins beside itself, and its users need none of its libraries'
# headers. The stages that <nestim/nestim.hpp> shows go in whole, and the others stay hidden.
add_library(nestim_shared SHARED)
add_library(nestim::nestim ALIAS nestim_shared)
foreach(stage support registry data plan result study)
  target_sources(nestim_shared PRIVATE $<TARGET_OBJECTS:nestim_${stage}>)
endforeach()
target_link_libraries(nestim_shared PRIVATE nestim_study)
target_link_options(nestim_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
target_include_directories(nestim_shared SYSTEM INTERFACE $<BUILD_INTERFACE:${NESTIM_INCLUDE_ROOT}>)
target_compile_features(nestim_shared INTERFACE cxx_std_20)
set_target_properties(nestim_shared PROPERTIES
  OUTPUT_NAME nestim EXPORT_NAME nestim LINKER_LANGUAGE CXX
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(nestim_shared nestim_plugins)
