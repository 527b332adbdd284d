nestim_bundle_plugin(curve formula
  SOURCES formula/kernels.cpp formula/instructions.cpp formula/schedule.cpp formula/evaluator.cpp)
