# The slow searches are libraries, since tests are compiled without optimization.
function(nestim_add_sweep_library name)
  add_library(${name} STATIC ${ARGN})
  nestim_compile_together(${name})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. ${NESTIM_INCLUDE_ROOT})
  target_link_libraries(${name} PUBLIC fmt::fmt)
endfunction()

nestim_add_sweep_library(nestim_sweeps case.cpp product.cpp report.cpp)

# It links the library as a user does, and so can share no code with it.
nestim_add_sweep_library(nestim_reliability
  cases.cpp families.cpp slow_criterion.cpp slow_model.cpp slow_search.cpp slow_surface.cpp
  special.cpp)
target_link_libraries(nestim_reliability
  PUBLIC nestim_sweeps nestim::nestim PRIVATE Boost::headers nestim_nlopt)
# The others see no header of the product, so a change to that does not compile them again.
set_source_files_properties(slow_search.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

nestim_add_test(reliability SOURCES sweep.cpp USES nestim_reliability)
target_compile_definitions(test_reliability PRIVATE NESTIM_HARD_CASES="${CMAKE_CURRENT_SOURCE_DIR}/hard")

# Only last_squares.cpp needs more than the library shows.
nestim_add_sweep_library(nestim_curve_reliability
  curve_cases.cpp curve_check.cpp curve_search.cpp last_squares.cpp)
target_link_libraries(nestim_curve_reliability PUBLIC nestim_sweeps nestim_study)
set_source_files_properties(curve_check.cpp last_squares.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

nestim_add_test(curve_reliability
  SOURCES curve_sweep.cpp USES nestim_curve_reliability NEEDS nestim_plugins)

# The same checks on many more samples. They need no peers, so any build can make them by name.
foreach(sweep reliability curve_reliability)
  string(REPLACE _ - program benchmark-${sweep})
  add_executable(${program} ${PROJECT_SOURCE_DIR}/benchmarks/${sweep}.cpp)
  target_link_libraries(${program} PRIVATE nestim_${sweep})
  add_dependencies(${program} nestim_plugins)
  set_target_properties(${program} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    EXCLUDE_FROM_ALL $<NOT:$<BOOL:${NESTIM_BENCHMARKS}>>)
endforeach()
