nestim_add_stage(registry
  SOURCES cpu_level.cpp descriptor.cpp distribution.cpp family_table.cpp instance.cpp inversion.cpp
          library_file.cpp loader.cpp name_tree.cpp options.cpp registry.cpp search_path.cpp
          variables.cpp callable_minimizer.cpp callable_objective.cpp gradient_box.cpp
  AFTER support
  USES Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(nestim_registry PRIVATE BOOST_DLL_USE_STD_FS)
