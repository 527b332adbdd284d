add_subdirectory(check)
add_subdirectory(mpi)

add_executable(nestim_program
  arguments.cpp band_files.cpp cluster.cpp commands.cpp common_flags.cpp compare.cpp fit.cpp help.cpp
  interrupt.cpp main.cpp plugin_check.cpp plugin_list.cpp plugin_new.cpp
  simulate.cpp terminal.cpp)
add_executable(nestim::program ALIAS nestim_program)
nestim_compile_together(nestim_program)
nestim_optimize_lightly(nestim_program)
target_link_libraries(nestim_program
  PRIVATE nestim_check nestim_mpi nestim_plan nestim_study nestim_gnuplot Boost::program_options)
set_target_properties(nestim_program PROPERTIES
  OUTPUT_NAME nestim RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(JOIN NESTIM_SLOWNESS " " slowness)
set_source_files_properties(help.cpp PROPERTIES COMPILE_DEFINITIONS NESTIM_SLOWNESS="${slowness}")
add_subdirectory(scaffold)
