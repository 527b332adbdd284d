cmake_minimum_required(VERSION 3.25)
project(my-plugin LANGUAGES CXX)

# The hint is the nestim that wrote this file. -Dnestim_ROOT=PREFIX chooses another.
find_package(nestim REQUIRED HINTS [==[@package@]==])
nestim_add_plugin(my-plugin KIND @kind@ SOURCES my-plugin.cpp)

enable_testing()
add_test(NAME check COMMAND nestim::program plugin check $<TARGET_FILE:@kind@-my-plugin.baseline>)
