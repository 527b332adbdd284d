foreach(family normal weibull)
  nestim_bundle_plugin(distribution ${family} SOURCES ${family}.cpp)
endforeach()

add_subdirectory(regression)
