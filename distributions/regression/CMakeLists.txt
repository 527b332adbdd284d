nestim_bundle_plugin(curve formula
  SOURCES formula/kernels.cpp formula/instructions.cpp formula/schedule.cpp formula/evaluator.cpp)

foreach(curve boxbod chwirut rat42 mgh09 bennett5 nelson)
  nestim_bundle_plugin(curve ${curve} SOURCES ${curve}.cpp)
endforeach()
