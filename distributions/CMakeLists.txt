# Each family is NAME.cpp in the calling folder.
function(nestim_bundle_families)
  foreach(family ${ARGN})
    nestim_bundle_plugin(distribution ${family} SOURCES ${family}.cpp)
    set_property(GLOBAL APPEND PROPERTY NESTIM_FAMILIES ${family})
  endforeach()
endfunction()

add_subdirectory(combinators)
add_subdirectory(continuous)
add_subdirectory(discrete)
add_subdirectory(regression)
