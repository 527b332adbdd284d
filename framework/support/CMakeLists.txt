find_package(Threads REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

nestim_add_stage(support
  SOURCES checkpoint.cpp cores.cpp error.cpp labels.cpp names.cpp parallel.cpp random.cpp team.cpp
          text.cpp unicode.cpp version.cpp
  USES Threads::Threads ${UTF8PROC_LIBRARY})
target_link_libraries(nestim_support PUBLIC fmt::fmt)
target_include_directories(nestim_support SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS NESTIM_VERSION="${PROJECT_VERSION}")

# It starts processes, and so is for the program alone.
nestim_add_stage(isolation SOURCES isolated.cpp AFTER support)
