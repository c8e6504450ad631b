shadermend_test(diagnose STACKS system current
  SOURCES flow_test.cpp kinds_test.cpp stages_test.cpp
  LIBRARIES shadermend_diagnose DEPENDS shadermend_layer)

if(NOT TARGET shadermend OR NOT TARGET marbles)
  return()
endif()
add_executable(diagnose_client client/main.cpp)
target_link_libraries(diagnose_client PRIVATE shadermend_gpu shadermend_spirv)
set_target_properties(diagnose_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_target(diagnose_client)
shadermend_test(diagnose_command STACKS system current SOURCES command_test.cpp
  DEPENDS shadermend diagnose_client marbles no-black demo-render)
