if(SHADERMEND_BUILD_PROGRAM)
  shadermend_test(archive LIBRARIES shadermend_archive DEPENDS shadermend)
endif()
