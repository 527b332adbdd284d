# The folders are fixed, since plugins are found in ../lib/nestim, from bin/ as from lib/.

set_target_properties(nestim_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(nestim_program PROPERTIES EXPORT_NAME program)
install(TARGETS nestim_sdk nestim_program nestim_shared EXPORT nestim
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ../framework/abi ../framework/sdk DESTINATION include/nestim)

# Installs a header and those of ours that it includes.
function(nestim_install_header header)
  get_directory_property(installed NESTIM_HEADERS)
  if(header IN_LIST installed)
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY NESTIM_HEADERS ${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ../framework/${header} DESTINATION include/nestim/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../framework/${header})
  file(STRINGS ../framework/${header} included REGEX "^#include <nestim/")
  list(TRANSFORM included REPLACE "^#include <nestim/(.*)>.*" "\\1")
  foreach(next IN LISTS included)
    nestim_install_header(${next})
  endforeach()
endfunction()
nestim_install_header(nestim.hpp)
get_directory_property(installed NESTIM_HEADERS)
file(CONFIGURE OUTPUT headers.txt CONTENT "@installed@" @ONLY)  # for a test

# For pkg-config: one file for an installation, and one for the build tree.
set(headers include)
configure_file(nestim.pc.in nestim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nestim.pc DESTINATION lib/pkgconfig)
file(RELATIVE_PATH headers ${PROJECT_BINARY_DIR} ${NESTIM_INCLUDE_ROOT})
configure_file(nestim.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/nestim.pc @ONLY)

add_custom_command(OUTPUT nestim.1 DEPENDS manual nestim_program VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual $<TARGET_FILE:nestim_program> nestim.1)
add_custom_target(nestim_manual ALL DEPENDS nestim.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nestim.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME nestim)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/nestim USE_SOURCE_PERMISSIONS
  PATTERN data EXCLUDE PATTERN build EXCLUDE)
install(FILES ../CHANGELOG.md DESTINATION share/doc/nestim)
install(FILES ../LICENSE DESTINATION share/doc/nestim RENAME copyright)

# The CMake package, which the build tree serves too.
include(CMakePackageConfigHelpers)
set(package lib/cmake/nestim)
set(built ${PROJECT_BINARY_DIR}/${package})
write_basic_package_version_file(${built}/nestim-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(nestim-config.cmake ${built}/ COPYONLY)
configure_file(../cmake/NestimPlugin.cmake ${built}/ COPYONLY)
configure_file(../cmake/NestimSpeed.cmake ${built}/ COPYONLY)
export(EXPORT nestim NAMESPACE nestim:: FILE ${built}/nestim-targets.cmake)
install(EXPORT nestim NAMESPACE nestim:: FILE nestim-targets.cmake DESTINATION ${package})
install(FILES nestim-config.cmake ../cmake/NestimPlugin.cmake ../cmake/NestimSpeed.cmake
  ${built}/nestim-config-version.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The nestim authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Fits distributions and curves to data. Holds the program, its plugins,\nthe C++ library and the headers for writing plugins.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
