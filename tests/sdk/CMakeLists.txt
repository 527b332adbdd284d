nestim_add_test(sdk SOURCES pack_test.cpp jet_test.cpp functions_test.cpp)
target_compile_definitions(test_sdk PRIVATE
  NESTIM_FUNCTIONS_FILE="${CMAKE_CURRENT_SOURCE_DIR}/functions.txt")

foreach(member support parameters log_pdf log_sf start support_to further_starts objection)
  add_test(NAME sdk_names_${member}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${NESTIM_SDK_ROOT} -DMISTAKE_${member}
            ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
  set_tests_properties(sdk_names_${member} PROPERTIES
    PASS_REGULAR_EXPRESSION "static.assert[^\n]*failed[^\n]*static [^\n]*${member}")
endforeach()

# A formula that cannot work on packs and jets is told what to write instead.
foreach(remedy select accumulator)
  add_test(NAME sdk_advises_${remedy}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${NESTIM_SDK_ROOT} -DMISTAKE_${remedy}
            ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
  set_tests_properties(sdk_advises_${remedy} PROPERTIES
    PASS_REGULAR_EXPRESSION "static.assert[^\n]*failed[^\n]* ${remedy}\\(")
endforeach()

# A program of its own, since it counts allocations.
nestim_add_test(sdk_objective SOURCES objective_test.cpp)

foreach(remedy variables constructor value residuals value_of remove)
  add_test(NAME sdk_objective_advises_${remedy}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${NESTIM_SDK_ROOT} -DMISTAKE_${remedy}
            ${CMAKE_CURRENT_SOURCE_DIR}/objective_mistakes.cpp)
  set_tests_properties(sdk_objective_advises_${remedy} PROPERTIES
    PASS_REGULAR_EXPRESSION "static.assert[^\n]*failed[^\n]* ${remedy}[(: ]")
endforeach()
