# Each wrong plugin is a right one with one piece of its text replaced.
add_custom_target(authoring_plugins)

function(add_variant kind name text)
  if(ARGC GREATER 3)
    string(REPLACE "${ARGV3}" "${ARGV4}" text "${text}")
  endif()
  string(REPLACE my-plugin ${name} text "${text}")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@text@" @ONLY)
  set(NESTIM_CPU_LEVELS baseline)
  nestim_add_plugin(${name} KIND ${kind} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_dependencies(authoring_plugins ${kind}-${name})
endfunction()

function(read_source variable path)
  file(READ ${PROJECT_SOURCE_DIR}/${path} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

foreach(kind distribution curve objective estimator minimizer)
  read_source(${kind} framework/cli/scaffold/${kind}.cpp)
endforeach()
read_source(tutorial docs/guide/tutorial.md)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${tutorial}")
add_variant(distribution frechet "${CMAKE_MATCH_1}")

add_variant(distribution density-only "${distribution}" "auto log_sf" "auto unused")
add_variant(curve decay "${curve}")
add_variant(estimator ridge "${estimator}")
add_variant(minimizer compass "${minimizer}")
add_variant(objective valley "${objective}" "2, 2, 2000" "20, 2, 2000")
add_variant(objective twins "${objective}" "nestim::numbered({\"x\", 0.5}, n)" "{{\"x\"}, {\"x\"}}")

read_source(manual docs/reference/plugins.md)
string(REGEX MATCH "```cpp\n(#include <nestim/sdk/objective.hpp>[^`]*)```" block "${manual}")
string(REPLACE \"epidemic\" \"my-plugin\" epidemic "${CMAKE_MATCH_1}")
add_variant(objective epidemic "${epidemic}")
add_variant(objective black-box "${epidemic}" nestim::Traced double)

add_variant(minimizer unbounded "${minimizer}" "objective.clamp(i, " "(")
add_variant(minimizer spendthrift "${minimizer}" "objective.stopped()" "(x.empty())")
add_variant(minimizer crashing "${minimizer}" "best_ = trial_.value;" "__builtin_trap();")

foreach(fate THROW CRASH EXIT)
  string(TOLOWER ${fate}-on-load name)
  nestim_add_plugin(${name} KIND minimizer SOURCES ../registry/fixtures/throwing.cpp
    DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/dying)
  target_compile_definitions(minimizer-${name}.baseline PRIVATE ${fate}_ON_LOAD)
  add_dependencies(authoring_plugins minimizer-${name})
endforeach()

# Plugins in the test's own memory, which are compiled without optimization.
nestim_add_test(checks SOURCES planted_mistakes.cpp right_families.cpp values_only.cpp
  USES nestim_check NEEDS nestim_plugins)
nestim_add_test(objective_plugins SOURCES objectives.cpp USES nestim_check NEEDS nestim_plugins)

nestim_add_test(authoring SOURCES commands.cpp
  NEEDS nestim_program nestim_plugins authoring_plugins fixture_distribution-plain)
target_compile_definitions(test_authoring PRIVATE
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  VARIANT_DIR="${CMAKE_CURRENT_BINARY_DIR}" PLAIN_PLUGIN="$<TARGET_FILE:fixture_distribution-plain>"
  $<$<BOOL:${NESTIM_INSTALL}>:CMAKE_PROGRAM="${CMAKE_COMMAND}">)

add_test(NAME bundled_plugins COMMAND $<TARGET_FILE:nestim_program> plugin check)
