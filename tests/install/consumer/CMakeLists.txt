# A project of its own, which the tests build against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(shadermend 0.1 REQUIRED)
add_executable(consumer main.cpp)
set_target_properties(consumer PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(consumer PRIVATE shadermend::shadermend)
