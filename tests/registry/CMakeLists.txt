set(fixture_dir ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
add_custom_target(registry_fixtures)

# add_fixture(FILE_STEM SOURCE [DEFINITION...])
function(add_fixture stem source)
  add_library(fixture_${stem} MODULE fixtures/${source})
  target_link_libraries(fixture_${stem} PRIVATE nestim::sdk m)
  target_compile_definitions(fixture_${stem} PRIVATE ${ARGN})
  target_compile_options(fixture_${stem} PRIVATE -O0)
  set_target_properties(fixture_${stem} PROPERTIES
    PREFIX "" OUTPUT_NAME ${stem} LIBRARY_OUTPUT_DIRECTORY ${fixture_dir}
    C_STANDARD 99 C_EXTENSIONS OFF)
  add_dependencies(registry_fixtures fixture_${stem})
endfunction()

add_fixture(distribution-plain plain.c)
add_fixture(distribution-shiftable plain.c SHIFTED=&family)
add_fixture(distribution-unresolved plain.c UNRESOLVED)
add_fixture(distribution-no-entry plain.c NO_ENTRY)
add_fixture(distribution-version plain.c VERSION=1)
add_fixture(distribution-kind plain.c KIND=NESTIM_KIND_CURVE)
add_fixture(distribution-small-entry plain.c ENTRY_SIZE=8)
add_fixture(distribution-small-family plain.c FAMILY_SIZE=8)
add_fixture(distribution-many plain.c PARAMETER_COUNT=33)
add_fixture(distribution-no-rows plain.c ROWS=NULL)
add_fixture(minimizer-throwing throwing.cpp)

nestim_add_test(registry
  SOURCES abi_layout.cpp in_memory.cpp registry.cpp
  USES nestim_registry
  NEEDS registry_fixtures)
target_compile_definitions(test_registry PRIVATE FIXTURE_DIR="${fixture_dir}")
