if(NOT TARGET shadermend)
  return()
endif()
shadermend_test(find SOURCES search_test.cpp wrong_verdicts_test.cpp live_search_test.cpp
  LIBRARIES shadermend_find)

find_library(VULKAN_LOADER vulkan HINTS $ENV{VULKAN_SDK}/lib REQUIRED)
add_executable(find_client client/main.cpp)
target_link_libraries(find_client PRIVATE shadermend_gpu vulkan_headers ${VULKAN_LOADER})
set_target_properties(find_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_target(find_client)
shadermend_test(find_command STACKS system current SOURCES command_test.cpp
  DEPENDS shadermend find_client)

if(TARGET marbles)
  shadermend_test(find_tutorial STACKS system current SOURCES tutorial_test.cpp
    LIBRARIES sample_png DEPENDS shadermend marbles no-black)
endif()
