if(SHADERMEND_BUILD_PROGRAM)
  shadermend_test(report STACKS system LIBRARIES shadermend_engine DEPENDS shadermend)
endif()
