# The folders are fixed, since plugins are found in ../lib/nestim, from bin/ as from lib/.

set_target_properties(nestim_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(nestim_program PROPERTIES EXPORT_NAME program)
install(TARGETS nestim_sdk nestim_program EXPORT nestim
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ../framework/abi ../framework/sdk DESTINATION include/nestim)

# The CMake package, which the build tree serves too.
include(CMakePackageConfigHelpers)
set(package lib/cmake/nestim)
set(built ${PROJECT_BINARY_DIR}/${package})
write_basic_package_version_file(${built}/nestim-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(nestim-config.cmake ${built}/ COPYONLY)
configure_file(../cmake/NestimPlugin.cmake ${built}/ COPYONLY)
export(EXPORT nestim NAMESPACE nestim:: FILE ${built}/nestim-targets.cmake)
install(EXPORT nestim NAMESPACE nestim:: FILE nestim-targets.cmake DESTINATION ${package})
install(FILES nestim-config.cmake ../cmake/NestimPlugin.cmake ${built}/nestim-config-version.cmake
  DESTINATION ${package})
