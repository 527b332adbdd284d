find_package(MPI QUIET COMPONENTS C)

nestim_add_test(mpi SOURCES hands.cpp jobs.cpp USES nestim_support
  NEEDS nestim_program nestim_plugins)
set(launcher "")
if(TARGET nestim_mpi_module)
  add_dependencies(test_mpi nestim_mpi_module)
  if(MPIEXEC_EXECUTABLE)
    set(launcher ${MPIEXEC_EXECUTABLE})
  endif()
endif()
target_compile_definitions(test_mpi PRIVATE NESTIM_MPIEXEC="${launcher}"
  NESTIM_PROGRAM="$<TARGET_FILE:nestim_program>" NESTIM_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
# MPICH leaks, and Open MPI must be told to run in a small container. Its version 5 reads the
# names with PRTE, and complains of odd network interfaces unless it is kept from TCP.
set(environment ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1
                OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_ALLOW_RUN_AS_ROOT=1 PRTE_ALLOW_RUN_AS_ROOT_CONFIRM=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=^tcp)
set_tests_properties(mpi PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600
  SKIP_REGULAR_EXPRESSION "skipped: MPI")
