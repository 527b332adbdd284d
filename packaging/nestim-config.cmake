# find_package(nestim) gives nestim::nestim, nestim::sdk, nestim::program and nestim_add_plugin().
include(${CMAKE_CURRENT_LIST_DIR}/nestim-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/NestimPlugin.cmake)
