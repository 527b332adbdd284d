# One message that names every package that is missing, before a search stops at the first.

function(nestim_name_missing_packages)
  set(missing "")
  macro(nestim_need found debian conda)
    if(NOT ${found})
      string(APPEND missing "  ${debian} (conda-forge: ${conda})\n")
    endif()
  endmacro()

  find_package(Boost 1.74 QUIET CONFIG COMPONENTS program_options)
  nestim_need(Boost_FOUND libboost-program-options-dev libboost-devel)
  find_package(Eigen3 QUIET CONFIG)
  nestim_need(Eigen3_FOUND libeigen3-dev eigen)
  find_package(fmt QUIET CONFIG)
  nestim_need(fmt_FOUND libfmt-dev fmt)
  find_path(NLOPT_INCLUDE_DIR nlopt.h)
  nestim_need(NLOPT_INCLUDE_DIR libnlopt-cxx-dev nlopt)
  find_package(tomlplusplus QUIET CONFIG)
  nestim_need(tomlplusplus_FOUND libtomlplusplus-dev tomlplusplus)
  find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
  nestim_need(UTF8PROC_INCLUDE_DIR libutf8proc-dev libutf8proc)
  if(NESTIM_PYTHON)
    find_package(Python QUIET COMPONENTS Interpreter Development.Module)
    nestim_need(Python_Development.Module_FOUND python3-dev python)
  endif()

  if(missing)
    message(FATAL_ERROR "nestim needs these system packages, by Debian's names:\n${missing}"
                        "Install them, or name their folder in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

nestim_name_missing_packages()
