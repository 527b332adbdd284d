# Fails if a stage of the framework includes a header of a later one, in the order of its
# CMakeLists.txt. Usage: cmake -DFRAMEWORK=folder -P stage_order.cmake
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
  endforeach()
endforeach()
