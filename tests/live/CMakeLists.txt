if(NOT TARGET shadermend)
  return()
endif()
add_executable(live_client client/main.cpp)
target_link_libraries(live_client PRIVATE shadermend_gpu shadermend_engine vulkan_headers)
set_target_properties(live_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_target(live_client)
shadermend_test(live_command STACKS system current LIBRARIES shadermend_live
  DEPENDS shadermend live_client)
