foreach(name ml map pml mps qmp)
  nestim_bundle_plugin(estimator ${name} SOURCES ${name}.cpp)
endforeach()
