# Embeds the files that `nestim plugin new` copies, as the entries of a table of names and texts.
set(entries "")
foreach(name project.cmake points.csv values.csv curve.cpp curve.toml distribution.cpp
             distribution.toml estimator.cpp estimator.toml minimizer.cpp minimizer.toml
             objective.cpp objective.toml)
  file(READ ${name} text)
  string(APPEND entries "{\"${name}\", R\"scaffold(${text})scaffold\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
endforeach()
file(CONFIGURE OUTPUT scaffold_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(nestim_program PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
