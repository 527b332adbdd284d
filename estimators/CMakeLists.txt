foreach(name ml map pml mps qmp oml odr)
  nestim_bundle_plugin(estimator ${name} SOURCES ${name}.cpp)
endforeach()
