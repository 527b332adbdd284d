option(NESTIM_FUZZ "Build the libFuzzer targets, which need Clang" OFF)

# nestim_add_fuzzer(NAME STAGES stage...)
# Builds fuzz_NAME from NAME.cpp, and instruments the stages whose code it explores.
function(nestim_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "STAGES")
  list(TRANSFORM fuzzer_STAGES PREPEND nestim_)
  if(NOT NESTIM_FUZZ)
    # Compiled all the same, so that it keeps up with the code and can be linted.
    add_library(fuzz_${name} OBJECT ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_STAGES})
    return()
  endif()
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_STAGES})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  foreach(stage ${fuzzer_STAGES})
    target_compile_options(${stage} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endfunction()

nestim_add_fuzzer(reader STAGES data)
nestim_add_fuzzer(formula STAGES formula)
nestim_add_fuzzer(plan STAGES plan)
