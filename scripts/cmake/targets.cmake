find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # So that the cache serves code that uses precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros
    ${CCACHE})
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # ccache can then reuse a precompiled header.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

# shadermend_precompile(TARGET HEADER...)
#
# The headers take longer to compile than most files do. shadermend_target() reuses those of the
# nearest call in the current folder or above it.
function(shadermend_precompile target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath>
    <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread>
    <unordered_map> <variant> <vector> ${ARGN})
  set(precompiled_target ${target} PARENT_SCOPE)
endfunction()

# The settings of every target of the project's own, such as warnings and the precompiled header.
function(shadermend_target target)
  target_precompile_headers(${target} REUSE_FROM ${precompiled_target})
  # GCC takes a precompiled header only with the macros that it was made with.
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${precompiled_target},COMPILE_OPTIONS>)
  target_compile_definitions(${target} PRIVATE
    $<TARGET_PROPERTY:${precompiled_target},COMPILE_DEFINITIONS>)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SHADERMEND_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # Optimised, it warns wrongly about plain assignments to std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  get_target_property(type ${target} TYPE)
  if(SHADERMEND_BUILD_TESTS AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=" AND type STREQUAL EXECUTABLE)
    target_link_libraries(${target} PRIVATE sanitizer_options)
  endif()
endfunction()

# shadermend_library(NAME [SOURCE...])
#
# The static library shadermend_NAME, by default of every .cpp file in and below the current folder.
function(shadermend_library name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(shadermend_${name} STATIC ${sources})
  target_include_directories(shadermend_${name} PUBLIC ${PROJECT_SOURCE_DIR}/patcher)
  target_compile_options(shadermend_${name} PRIVATE -ffunction-sections -fdata-sections)
  shadermend_target(shadermend_${name})
endfunction()

# shadermend_device_tables(TARGET TABLE...)
#
# Generates TABLE.inc from vk.xml, for the target's files to include.
function(shadermend_device_tables target)
  set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/device_tables.py)
  set(inputs ${VULKAN_REGISTRY} ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h)
  foreach(table IN LISTS ARGN)
    add_custom_command(OUTPUT ${table}.inc
      COMMAND Python3::Interpreter ${generator} ${inputs} ${table}.inc
      DEPENDS ${generator} ${inputs}
      VERBATIM)
    target_sources(${target} PRIVATE ${table}.inc)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

shadermend_precompile(product_headers)
