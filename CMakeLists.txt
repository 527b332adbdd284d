cmake_minimum_required(VERSION 3.25)
project(nestim VERSION 0.1.0 DESCRIPTION "Parameter estimation from plugins" LANGUAGES C CXX)

option(NESTIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NESTIM_BENCHMARKS "Build the benchmarks, which need their peers installed" OFF)
option(NESTIM_WARNINGS_AS_ERRORS "Stop at any compiler warning" ${PROJECT_IS_TOP_LEVEL})
set(NESTIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Stages.cmake)
include(cmake/NestimPlugin.cmake)

add_subdirectory(framework)
add_subdirectory(distributions)
add_subdirectory(estimators)
add_subdirectory(plugins)

if(NESTIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NESTIM_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
