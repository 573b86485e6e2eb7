cmake_minimum_required(VERSION 3.25)
project(measure_copies LANGUAGES CXX)

find_package(xbench 0.1 REQUIRED)
add_executable(measure_copies measure_copies.cc)
target_link_libraries(measure_copies PRIVATE xbench::executors)
