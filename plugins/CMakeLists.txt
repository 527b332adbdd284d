nestim_bundle_plugin(minimizer newton SOURCES newton.cpp)
nestim_bundle_plugin(minimizer levenberg-marquardt SOURCES levenberg_marquardt.cpp)
nestim_bundle_plugin(minimizer brent SOURCES brent.cpp)
nestim_bundle_plugin(minimizer closed-form SOURCES closed_form.cpp)
nestim_bundle_plugin(minimizer gradient-descent SOURCES gradient_descent.cpp)

# Debian builds NLopt twice, and only nlopt_cxx has AGS; elsewhere the one library has it all.
find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
find_library(NLOPT_LIBRARY NAMES nlopt_cxx nlopt REQUIRED)
add_library(nestim_nlopt INTERFACE)
target_include_directories(nestim_nlopt SYSTEM INTERFACE ${NLOPT_INCLUDE_DIR})
target_link_libraries(nestim_nlopt INTERFACE ${NLOPT_LIBRARY})
nestim_bundle_plugin(minimizer nlopt SOURCES nlopt.cpp LIBRARIES nestim_nlopt)
