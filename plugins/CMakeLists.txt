nestim_bundle_plugin(minimizer newton SOURCES newton.cpp)
nestim_bundle_plugin(minimizer levenberg-marquardt SOURCES levenberg_marquardt.cpp)
