# nestim_add_plugin(NAME KIND kind SOURCES file... [LIBRARIES library...] [DIRECTORY dir])
#
# Builds KIND-NAME.so. Kinds that work on rows are also built as KIND-NAME.v3.so and .v4.so, one
# library per x86-64 level: in a single library the linker would merge inline functions across
# levels. The target KIND-NAME builds them all.

include(${CMAKE_CURRENT_LIST_DIR}/NestimSpeed.cmake)

function(nestim_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "KIND;DIRECTORY" "SOURCES;LIBRARIES")
  if(NOT plugin_DIRECTORY)
    set(plugin_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  set(levels baseline)
  set(on_rows OFF)
  if(plugin_KIND MATCHES "^(distribution|curve|kernels)$")
    set(levels ${NESTIM_CPU_LEVELS})
    set(on_rows ON)
  endif()

  set(stem ${plugin_KIND}-${name})
  add_custom_target(${stem} ALL)
  foreach(level IN LISTS levels)
    set(target ${stem}.${level})
    add_library(${target} MODULE ${plugin_SOURCES})
    add_dependencies(${stem} ${target})
    target_link_libraries(${target} PRIVATE nestim::sdk ${plugin_LIBRARIES})
    target_compile_options(${target} PRIVATE -O2 -fno-math-errno -fno-trapping-math)
    if(on_rows)
      # Clang's `flatten` goes only one call deep, and it would split each AVX-512 vector in two.
      set(clang $<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>)
      target_compile_options(${target} PRIVATE "$<${clang}:SHELL:-mllvm -inline-threshold=2000>"
                             $<$<AND:${clang},$<STREQUAL:${level},v4>>:-mprefer-vector-width=512>)
    endif()
    set_target_properties(${target} PROPERTIES
      PREFIX "" SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${plugin_DIRECTORY}
      C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    if(level STREQUAL "baseline")
      set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem})
      if(on_rows AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
        target_compile_options(${target} PRIVATE -ffp-contract=fast)
      endif()
    else()
      target_compile_options(${target} PRIVATE -march=x86-64-${level} -ffp-contract=fast)
    endif()
    if(NESTIM_LIBMVEC)
      target_compile_definitions(${target} PRIVATE ${NESTIM_LIBMVEC})
      target_link_libraries(${target} PRIVATE mvec)
    endif()
  endforeach()
endfunction()
