nestim_bundle_plugin(kernels columns SOURCES kernels.cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # GCC 12 merges the subscripts of std::arrays of two sizes, and then finds the shorter too short.
  target_compile_options(kernels-columns.baseline PRIVATE -fno-ipa-icf)
endif()
