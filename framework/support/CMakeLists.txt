nestim_add_stage(support SOURCES error.cpp names.cpp)
target_link_libraries(nestim_support PUBLIC fmt::fmt)
