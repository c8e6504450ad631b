find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
# Tests spend their time in the driver and the libraries, so optimising them only slows the build.
add_compile_options(-O0)
# GCC defines these itself, but Clang does not.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=(address|thread)")
  string(TOUPPER ${CMAKE_MATCH_1} sanitizer)
  add_compile_definitions(__SANITIZE_${sanitizer}__=1)
endif()
shadermend_precompile(test_headers <random> <gtest/gtest.h> <fmt/format.h>)
target_link_libraries(test_headers PRIVATE GTest::gtest fmt::fmt)

set(SHADERMEND_CORPUS ${PROJECT_SOURCE_DIR}/../shared/corpus CACHE PATH
  "A folder of SPIR-V modules for the tests to read")
file(GLOB gpu_nodes /dev/dri/renderD* /dev/nvidia[0-9]* /dev/dxg)

add_subdirectory(support)

# shadermend_test(NAME [STACKS stack...] [SOURCES file...] [LIBRARIES target...]
#                 [DEPENDS target...])
#
# The executable tests/test_NAME, of SOURCES or else of the current folder's .cpp files. CTest runs
# it once for each of STACKS as NAME.STACK, or just once as NAME. DEPENDS are built with it.
function(shadermend_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "STACKS;SOURCES;LIBRARIES;DEPENDS")
  if(NOT test_SOURCES)
    file(GLOB test_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  set(target test_${name})
  add_executable(${target} ${test_SOURCES})
  target_link_libraries(${target} PRIVATE ${test_LIBRARIES} shadermend_test_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  shadermend_target(${target})
  if(test_DEPENDS)
    add_dependencies(${target} ${test_DEPENDS})
  endif()

  if(NOT gpu_nodes)
    list(REMOVE_ITEM test_STACKS gpu)
  endif()
  if(NOT test_STACKS)
    _shadermend_add_run(${name} ${target} "")
  endif()
  foreach(stack IN LISTS test_STACKS)
    _shadermend_add_run(${name}.${stack} ${target} ${stack})
  endforeach()
endfunction()

function(_shadermend_add_run run target stack)
  add_test(NAME ${run} COMMAND ${target} --gtest_brief=1 --tally=${tally_folder}/${run})
  set_tests_properties(${run} PROPERTIES
    ENVIRONMENT SHADERMEND_TEST_STACK=${stack} LABELS "${stack}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# CTest sees only whole executables, so each leaves a tally of its cases for a summary at the end.
set(tally_folder ${PROJECT_BINARY_DIR}/Testing/tallies)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [=[
set(CTEST_CUSTOM_PRE_TEST [["@CMAKE_COMMAND@" -E rm -rf "@tally_folder@"]])
set(CTEST_CUSTOM_POST_TEST
  [["@Python3_EXECUTABLE@" "@CMAKE_CURRENT_SOURCE_DIR@/support/tally.py" "@tally_folder@"]])
]=])

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt patches/*/CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_SOURCE_DIR}/support/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
