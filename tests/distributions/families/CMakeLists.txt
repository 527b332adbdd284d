# Families that prove the ABI. A test that USES nestim_test_families finds them in the plugin
# directory NESTIM_TEST_FAMILY_DIR.
add_library(nestim_test_families INTERFACE)
target_compile_definitions(nestim_test_families INTERFACE
  NESTIM_TEST_FAMILY_DIR="${CMAKE_CURRENT_BINARY_DIR}")

set(NESTIM_CPU_LEVELS baseline)
set(families bare-binomial bare-gamma bare-kumaraswamy bare-race bare-real two-normals)
foreach(family ${families})
  nestim_add_plugin(${family} KIND distribution SOURCES ${family}.cpp)
  add_dependencies(nestim_test_families distribution-${family})
endforeach()

add_test(NAME checked_families COMMAND $<TARGET_FILE:nestim_program> plugin check
                                       ${families} --plugin-dir ${CMAKE_CURRENT_BINARY_DIR})
