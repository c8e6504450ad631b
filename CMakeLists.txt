cmake_minimum_required(VERSION 3.22)
project(shadermend VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "A Vulkan layer that patches SPIR-V on its way to the driver")

option(SHADERMEND_BUILD_PROGRAM "Build the shadermend program and the samples" ON)
option(SHADERMEND_BUILD_TESTS "Build the tests" ON)
option(SHADERMEND_BUILD_32_BIT "Also build the layer for 32-bit x86 applications" OFF)
option(SHADERMEND_BUILD_FUZZERS "Instrument for libFuzzer, and link the fuzzers; needs Clang" OFF)
option(SHADERMEND_WERROR "Treat warnings in the product's source as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# For programs too, so that they share the libraries' precompiled header.
add_compile_options(-fPIC)
# A constant that a patch computes must have the same bits on a processor that fuses multiplies.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-ffp-contract=off)
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# In a unity build, each target is one translation unit, so its files may share no private name.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(SHADERMEND_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# The build folder is laid out like an installed prefix, so the program finds the layer one way.
include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/targets.cmake)

add_subdirectory(patcher)
add_subdirectory(layer)
add_subdirectory(samples)
if(SHADERMEND_BUILD_32_BIT)
  include(scripts/cmake/layer_32.cmake)
endif()
if(SHADERMEND_BUILD_PROGRAM)
  include(scripts/cmake/packages.cmake)
endif()
# Also in builds without tests: the check of the packages needs it, in both widths.
add_subdirectory(tests/install/client EXCLUDE_FROM_ALL)
if(SHADERMEND_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
