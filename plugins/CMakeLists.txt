nestim_bundle_plugin(minimizer newton SOURCES newton.cpp)
nestim_bundle_plugin(minimizer levenberg-marquardt SOURCES levenberg_marquardt.cpp)
nestim_bundle_plugin(minimizer sqp SOURCES sqp.cpp)
nestim_optimize_short_loops(minimizer-newton.baseline)
nestim_optimize_short_loops(minimizer-sqp.baseline)
nestim_optimize_short_loops(minimizer-levenberg-marquardt.baseline)
nestim_bundle_plugin(minimizer brent SOURCES brent.cpp)
nestim_bundle_plugin(minimizer closed-form SOURCES closed_form.cpp)
nestim_bundle_plugin(minimizer gradient-descent SOURCES gradient_descent.cpp)

# Debian builds NLopt twice, and only nlopt_cxx has AGS; elsewhere the one library has it all.
find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
find_library(NLOPT_LIBRARY NAMES nlopt_cxx nlopt REQUIRED)
add_library(nestim_nlopt INTERFACE)
target_include_directories(nestim_nlopt SYSTEM INTERFACE ${NLOPT_INCLUDE_DIR})
target_link_libraries(nestim_nlopt INTERFACE ${NLOPT_LIBRARY})
# No header or call tells whether it has Luksan's algorithms: only the complaint that it would print.
file(STRINGS ${NLOPT_LIBRARY} luksan_complaint REGEX "Luksan code disabled" LIMIT_COUNT 1)
if(luksan_complaint)
  message(WARNING "${NLOPT_LIBRARY} lacks Luksan's code, so nlopt:LD_LBFGS, LD_VAR* and LD_TNEWTON* "
                  "will not run, and tests that use them will fail. Install an NLopt that has it.")
  target_compile_definitions(nestim_nlopt INTERFACE NESTIM_NLOPT_LACKS_LUKSAN)
endif()
nestim_bundle_plugin(minimizer nlopt SOURCES nlopt.cpp LIBRARIES nestim_nlopt)

# A plugin around a large library is built only where that library is. It is installed only on
# request, so that the package does not depend on the library.
function(nestim_optional_minimizer name library)
  nestim_add_plugin(${name} KIND minimizer DIRECTORY ${NESTIM_PLUGIN_DIR}
                    SOURCES ${name}.cpp LIBRARIES ${library})
  add_dependencies(nestim_plugins minimizer-${name})
  set_target_properties(minimizer-${name}.baseline PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(NESTIM_INSTALL)
    install(TARGETS minimizer-${name}.baseline DESTINATION lib/nestim
            COMPONENT ${name} EXCLUDE_FROM_ALL)
  endif()
endfunction()

if(NESTIM_OPTIONAL_MINIMIZERS)
  find_package(Ceres 2.1 QUIET)
  if(Ceres_FOUND)
    nestim_optional_minimizer(ceres Ceres::ceres)
  else()
    message(STATUS "Ceres was not found, so the minimizer ceres will not be available")
  endif()

  find_path(IPOPT_INCLUDE_DIR IpIpoptApplication.hpp PATH_SUFFIXES coin-or coin)
  find_library(IPOPT_LIBRARY ipopt)
  if(IPOPT_INCLUDE_DIR AND IPOPT_LIBRARY)
    add_library(nestim_ipopt INTERFACE)
    target_include_directories(nestim_ipopt SYSTEM INTERFACE ${IPOPT_INCLUDE_DIR})
    target_compile_definitions(nestim_ipopt INTERFACE HAVE_CSTDDEF)  # Ipopt 3.11 asks for it
    target_link_libraries(nestim_ipopt INTERFACE ${IPOPT_LIBRARY})
    nestim_optional_minimizer(ipopt nestim_ipopt)
  else()
    message(STATUS "Ipopt was not found, so the minimizer ipopt will not be available")
  endif()
endif()
