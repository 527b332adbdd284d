# The wheel holds an installation of nestim inside the Python package, and the module that calls it.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings are for its own code, and not for nanobind's.
get_directory_property(own_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  core/analysis.cpp core/callbacks.cpp core/files.cpp core/fit.cpp core/module.cpp
  core/pictures.cpp core/plans.cpp core/studies.cpp core/values.cpp)
target_compile_options(_core PRIVATE ${own_options})
nestim_compile_together(_core)
# The library itself writes no file and starts no gnuplot.
target_link_libraries(_core PRIVATE
  $<TARGET_OBJECTS:nestim_files> $<TARGET_OBJECTS:nestim_gnuplot> nestim::nestim fmt::fmt)
add_dependencies(_core nestim_files nestim_gnuplot)

set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _core DESTINATION .)
