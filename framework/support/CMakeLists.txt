find_package(Threads REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

nestim_add_stage(support
  SOURCES checkpoint.cpp
          error.cpp isolated.cpp labels.cpp names.cpp parallel.cpp random.cpp team.cpp text.cpp
          unicode.cpp
  USES Threads::Threads ${UTF8PROC_LIBRARY})
target_link_libraries(nestim_support PUBLIC fmt::fmt)
target_include_directories(nestim_support SYSTEM PRIVATE
  ${RANDOM123_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
