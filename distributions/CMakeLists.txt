foreach(family exgaussian exponential gamma gumbel-max gumbel-min loglogistic lognormal normal
               student wald weibull)
  nestim_bundle_plugin(distribution ${family} SOURCES ${family}.cpp)
  set_property(GLOBAL APPEND PROPERTY NESTIM_FAMILIES ${family})
endforeach()

add_subdirectory(regression)
