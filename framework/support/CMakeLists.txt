find_package(Threads REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

nestim_add_stage(support
  SOURCES error.cpp isolated.cpp labels.cpp names.cpp parallel.cpp random.cpp team.cpp text.cpp
  USES Threads::Threads)
target_link_libraries(nestim_support PUBLIC fmt::fmt)
target_include_directories(nestim_support SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
