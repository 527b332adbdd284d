nestim_bundle_plugin(kernels columns SOURCES kernels.cpp)
