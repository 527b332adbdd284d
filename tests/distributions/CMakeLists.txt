nestim_add_plugin(bare-rayleigh KIND distribution SOURCES bare_rayleigh.cpp)

add_subdirectory(families)

get_property(families GLOBAL PROPERTY NESTIM_FAMILIES)
list(TRANSFORM families PREPEND distribution-)
list(JOIN NESTIM_CPU_LEVELS " " levels)

nestim_add_test(distributions
  SOURCES library.cpp contract_test.cpp reference_test.cpp support_test.cpp
          members_test.cpp tail_reference_test.cpp
  USES nestim_check nestim_test_families ${CMAKE_DL_LIBS}
  NEEDS ${families} distribution-bare-rayleigh)
target_compile_definitions(test_distributions PRIVATE
  NESTIM_BUILT_LEVELS="${levels}"
  NESTIM_TEST_PLUGIN_DIR="${CMAKE_CURRENT_BINARY_DIR}"
  NESTIM_TAIL_REFERENCE_FILE="${CMAKE_CURRENT_SOURCE_DIR}/tail_reference.txt"
  NESTIM_REFERENCE_FILE="${CMAKE_CURRENT_SOURCE_DIR}/reference.txt")
