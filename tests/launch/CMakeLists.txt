if(NOT SHADERMEND_BUILD_PROGRAM)
  return()
endif()
add_library(stand_in_layer MODULE stand_ins/layer.cpp)
target_include_directories(stand_in_layer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(stand_in_layer PRIVATE mock_driver ${CMAKE_DL_LIBS})
shadermend_target(stand_in_layer)

shadermend_test(launch STACKS system current LIBRARIES layer_test_support
  DEPENDS shadermend mock_client stand_in_layer)
