nestim_add_stage(mpi SOURCES ranks.cpp AFTER registry USES ${CMAKE_DL_LIBS})

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "MPI was not found, so --mpi will not be available")
  return()
endif()

add_library(nestim_mpi_module MODULE module.c)
target_link_libraries(nestim_mpi_module PRIVATE MPI::MPI_C)
set_target_properties(nestim_mpi_module PROPERTIES
  PREFIX "" OUTPUT_NAME mpi LIBRARY_OUTPUT_DIRECTORY ${NESTIM_PLUGIN_DIR}
  C_VISIBILITY_PRESET default INSTALL_RPATH_USE_LINK_PATH ON)
if(NESTIM_INSTALL)
  # Only on request, so that the package does not depend on MPI.
  install(TARGETS nestim_mpi_module DESTINATION lib/nestim COMPONENT mpi EXCLUDE_FROM_ALL)
endif()
