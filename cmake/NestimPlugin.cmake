# nestim_add_plugin(NAME KIND kind SOURCES file... [LIBRARIES library...] [DIRECTORY dir])
#
# Builds KIND-NAME.so. Kinds that work on rows are also built as KIND-NAME.v3.so and .v4.so, one
# library per x86-64 level: in a single library the linker would merge inline functions across
# levels. The target KIND-NAME builds them all.

include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

set(nestim_levels baseline)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES mvec)
  check_cxx_source_compiles(
    "extern \"C\" void _ZGVbN2v_expm1(); int main() { _ZGVbN2v_expm1(); }" NESTIM_HAVE_LIBMVEC)
  cmake_pop_check_state()
  list(APPEND nestim_levels v3 v4)
endif()
set(NESTIM_CPU_LEVELS "${nestim_levels}" CACHE STRING "CPU levels to build plugins for")

function(nestim_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "KIND;DIRECTORY" "SOURCES;LIBRARIES")
  if(NOT plugin_DIRECTORY)
    set(plugin_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  set(levels baseline)
  if(plugin_KIND MATCHES "^(distribution|curve|kernels)$")
    set(levels ${NESTIM_CPU_LEVELS})
  endif()

  set(stem ${plugin_KIND}-${name})
  add_custom_target(${stem} ALL)
  foreach(level IN LISTS levels)
    set(target ${stem}.${level})
    add_library(${target} MODULE ${plugin_SOURCES})
    add_dependencies(${stem} ${target})
    target_link_libraries(${target} PRIVATE nestim::sdk ${plugin_LIBRARIES})
    target_compile_options(${target} PRIVATE -O2 -fno-math-errno -fno-trapping-math)
    set_target_properties(${target} PROPERTIES
      PREFIX "" SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${plugin_DIRECTORY}
      C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    if(level STREQUAL "baseline")
      set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem})
    else()
      target_compile_options(${target} PRIVATE -march=x86-64-${level} -ffp-contract=fast)
    endif()
    if(NESTIM_HAVE_LIBMVEC)
      target_compile_definitions(${target} PRIVATE NESTIM_HAVE_LIBMVEC)
      target_link_libraries(${target} PRIVATE mvec)
    endif()
  endforeach()
endfunction()
