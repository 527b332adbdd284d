# Fails if the library or a bundled plugin calls on what a guest in another's process must leave
# alone, or on what depends on its locale.
# Usage: cmake -DNM=program -DLIBRARY=file -DPLUGINS=folder -P imports.cmake
cmake_minimum_required(VERSION 3.25)

set(barred
  "v?fork" "posix_spawnp?" "exec[lv]p?e?" system popen
  "_?[eE]xit" quick_exit raise kill "(__sysv_)?signal" sigaction sigprocmask pthread_sigmask
  umask chdir setenv putenv setrlimit srand fesetround
  stdout stderr "(__)?v?printf(_chk)?" puts putchar perror "_ZSt4c(out|err|log)"
  setlocale "_ZNSt6locale6global.*" localeconv "strto[df]" atof "(__isoc[0-9]+_)?sscanf" strcoll
  "is(alnum|alpha|blank|cntrl|graph|punct|space|print|upper|lower)" "to(lower|upper)"
  "__ctype_.*_loc" "strn?casecmp")
list(JOIN barred "|" barred)

file(GLOB plugins ${PLUGINS}/*.so)
# The Ceres plugin may hold all of that library, used or not. Only the program loads the MPI module.
list(FILTER plugins EXCLUDE REGEX "(ceres[^/]*|/mpi\\.so)$")
foreach(file ${LIBRARY} ${plugins})
  execute_process(COMMAND ${NM} --dynamic --undefined-only ${file} OUTPUT_VARIABLE table
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " U [A-Za-z0-9_]+" imports "${table}")
  if(file STREQUAL LIBRARY AND NOT " U dlopen" IN_LIST imports)
    message(SEND_ERROR "the symbols of ${file} were not read")
  endif()
  list(FILTER imports INCLUDE REGEX "^ U (${barred})$")
  if(imports)
    message(SEND_ERROR "${file} imports${imports}")
  endif()
endforeach()
