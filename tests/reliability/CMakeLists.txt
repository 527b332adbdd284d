# benchmarks/reliability.cpp runs the same check on many more samples.
add_library(nestim_reliability STATIC cases.cpp slow_search.cpp slow_surface.cpp)
target_include_directories(nestim_reliability PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(nestim_reliability PUBLIC nestim_study PRIVATE nestim_nlopt)

nestim_add_test(reliability SOURCES sweep.cpp USES nestim_reliability NEEDS nestim_plugins)

# And benchmarks/curve_reliability.cpp for regressions.
add_library(nestim_curve_reliability STATIC curve_cases.cpp curve_check.cpp curve_search.cpp)
target_include_directories(nestim_curve_reliability PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(nestim_curve_reliability PUBLIC nestim_study)

nestim_add_test(curve_reliability
  SOURCES curve_sweep.cpp USES nestim_curve_reliability NEEDS nestim_plugins)
