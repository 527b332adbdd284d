nestim_add_test(pictures SOURCES charts.cpp curves.cpp figures.cpp life_table.cpp
  diagnostics.cpp drawing.cpp empirical.cpp pages.cpp studies.cpp
  USES nestim_gnuplot nestim_study NEEDS nestim_program nestim_plugins)

nestim_add_test(browser SOURCES browser.cpp NEEDS nestim_program nestim_plugins)
set_tests_properties(browser PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: chromium")

foreach(test pictures browser)
  target_compile_definitions(test_${test} PRIVATE
    NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
endforeach()
