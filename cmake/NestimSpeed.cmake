# What the compiler and the C library offer to the loops over rows. It sets NESTIM_CPU_LEVELS,
# NESTIM_LIBMVEC (the definition that the SDK reads, if any), and NESTIM_SLOWNESS: a sentence on
# each thing that makes this build slower than it might be.

include(CheckCXXCompilerFlag)
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

function(nestim_probe_speed)
  set(levels baseline)
  set(libmvec "")
  set(slowness "")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    cmake_push_check_state(RESET)
    check_cxx_compiler_flag(-march=x86-64-v4 NESTIM_HAVE_CPU_LEVELS)
    set(CMAKE_REQUIRED_LIBRARIES mvec)
    set(call "extern \"C\" void NAME(); int main() { NAME(); }")
    check_cxx_source_compiles("#define NAME _ZGVbN2v_expm1\n${call}" NESTIM_HAVE_LIBMVEC)
    if(NOT NESTIM_HAVE_LIBMVEC)
      check_cxx_source_compiles("#define NAME _ZGVbN2v_exp\n${call}" NESTIM_HAVE_OLD_LIBMVEC)
    endif()
    cmake_pop_check_state()

    if(NESTIM_HAVE_CPU_LEVELS)
      list(APPEND levels v3 v4)
    else()
      string(CONCAT slowness "The compiler does not know -march=x86-64-v4, so plugins use neither "
        "AVX2 nor AVX-512. Build with GCC 12, Clang 16 or a later one.")
    endif()
    if(NESTIM_HAVE_LIBMVEC)
      set(libmvec NESTIM_HAVE_LIBMVEC)
    else()
      set(lacking "pow, sin, cos, erf, erfc, expm1, tan, atan and tanh")
      if(NESTIM_HAVE_OLD_LIBMVEC)
        set(libmvec NESTIM_HAVE_OLD_LIBMVEC)
        string(REPLACE "pow, sin, cos, " "" lacking "${lacking}")
      endif()
      string(CONCAT sentence "The C library has no vector ${lacking}, so plugins compute those one "
        "value at a time. Build against glibc 2.35 or later.")
      list(APPEND slowness "${sentence}")
    endif()
    foreach(sentence IN LISTS slowness)
      message(WARNING "This build will be slower than it might be. ${sentence}")
    endforeach()
  else()
    string(CONCAT slowness "On ${CMAKE_SYSTEM_PROCESSOR}, plugins work on two values at a time, and "
      "on one in functions other than exp, log and sqrt. Only x86-64 has wider levels.")
    message(STATUS "${slowness}")
  endif()

  set(NESTIM_CPU_LEVELS "${levels}" CACHE STRING "CPU levels to build plugins for")
  list(REMOVE_ITEM levels baseline ${NESTIM_CPU_LEVELS})
  if(levels)
    list(JOIN levels " and " levels)
    set(sentence "NESTIM_CPU_LEVELS leaves out ${levels}. Configure with -UNESTIM_CPU_LEVELS for all.")
    message(STATUS "${sentence}")
    list(APPEND slowness "${sentence}")
  endif()
  # In the cache, so that a parent project's plugins see them.
  set(NESTIM_LIBMVEC "${libmvec}" CACHE INTERNAL "")
  set(NESTIM_SLOWNESS "${slowness}" CACHE INTERNAL "")
endfunction()

nestim_probe_speed()
