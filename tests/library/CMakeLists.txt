nestim_add_test(library SOURCES interface.cpp USES nestim::nestim)
target_compile_definitions(test_library PRIVATE NESTIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(example_fit_columns ${PROJECT_SOURCE_DIR}/examples/library/fit_columns.cpp)
target_link_libraries(example_fit_columns PRIVATE nestim::nestim)
add_test(NAME library_example COMMAND example_fit_columns)
set_tests_properties(library_example PROPERTIES
  PASS_REGULAR_EXPRESSION "^converged: shape [0-9.]+ .*\nscale [0-9.]+\nscale [0-9.]+\n$")
