cmake_minimum_required(VERSION 3.25)
project(examples LANGUAGES CXX)

find_package(nestim 0.1 REQUIRED)
foreach(example fit_columns own_functions predict)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE nestim::nestim)
endforeach()
