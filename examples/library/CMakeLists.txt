cmake_minimum_required(VERSION 3.25)
project(fit_columns LANGUAGES CXX)

find_package(nestim 0.1 REQUIRED)
add_executable(fit_columns fit_columns.cpp)
target_link_libraries(fit_columns PRIVATE nestim::nestim)
