# The libraries that several folders use, or that take more than a line to find.

# Static where there is a choice: one library fewer to load at each start.
if(NOT DEFINED Boost_USE_STATIC_LIBS)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost 1.74 QUIET CONFIG COMPONENTS program_options)
  unset(Boost_USE_STATIC_LIBS)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Prerequisites.cmake)
find_package(fmt REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# Asked for 3.4, CMake would pass over Eigen 5.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen ${Eigen3_VERSION} in ${Eigen3_DIR} is too old. Install 3.4 or later.")
endif()
