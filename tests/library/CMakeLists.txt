find_package(Threads REQUIRED)

nestim_add_test(library
  SOURCES analysis.cpp callables.cpp guest.cpp inputs.cpp interface.cpp results.cpp watching.cpp
  USES nestim::nestim Threads::Threads)
target_compile_definitions(test_library PRIVATE NESTIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_test(NAME library_imports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
  -DLIBRARY=$<TARGET_FILE:nestim_shared> -DPLUGINS=${NESTIM_PLUGIN_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/imports.cmake)
if(NESTIM_INSTALL)
  add_test(NAME library_headers COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DINSTALLED=${PROJECT_BINARY_DIR}/packaging/headers.txt
    -P ${CMAKE_CURRENT_SOURCE_DIR}/headers.cmake)
endif()

# nestim_test_example(NAME OUTPUT)
function(nestim_test_example name output)
  add_executable(example_${name} ${PROJECT_SOURCE_DIR}/examples/library/${name}.cpp)
  target_link_libraries(example_${name} PRIVATE nestim::nestim)
  add_test(NAME library_${name} COMMAND example_${name})
  set_tests_properties(library_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()
nestim_test_example(fit_columns "^converged: shape [0-9.]+ .*\nscale [0-9.]+\nscale [0-9.]+\n$")
nestim_test_example(own_functions "^converged at 1, 1\n.*compass")
nestim_test_example(predict "converged.*against a line: p = 0?[.0-9e-]+\ndose,.*\n30,")
