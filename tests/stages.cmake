# Fails if a stage of the framework includes a header of a later one, in the order of its
# CMakeLists.txt, or if two headers define a type of one name, which no linker would report.
# Usage: cmake -DFRAMEWORK=folder -P stages.cmake
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${FRAMEWORK}/CMakeLists.txt stages REGEX "^add_subdirectory")
list(TRANSFORM stages REPLACE "add_subdirectory\\((.*)\\)" "\\1")
foreach(stage abi sdk ${stages})
  list(APPEND readable ${stage})
  file(GLOB_RECURSE sources ${FRAMEWORK}/${stage}/*.[ch] ${FRAMEWORK}/${stage}/*.[ch]pp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} read REGEX "^#include <nestim/.*/")
    list(TRANSFORM read REPLACE "^#include <nestim/([a-z]+)/.*" "\\1")
    list(REMOVE_ITEM read ${readable})
    if(read)
      message(SEND_ERROR "${source} reads a later stage: ${read}")
    endif()

    if(NOT source MATCHES "hpp$" OR source MATCHES "/cli/check/")  # which has a namespace of its own
      continue()
    endif()
    file(STRINGS ${source} types REGEX "^(class|struct|enum class) [A-Za-z]+ [:{]")
    string(REGEX MATCHALL "(class|struct) [A-Z][A-Za-z]+ " types "${types}")
    list(TRANSFORM types REPLACE "[a-z]+ (.*) " "\\1")
    foreach(type IN LISTS types)
      if(DEFINED home_of_${type})
        message(SEND_ERROR "${source} defines ${type}, as does ${home_of_${type}}")
      endif()
      set(home_of_${type} ${source})
    endforeach()
  endforeach()
endforeach()
