shadermend_library(gpu)
target_link_libraries(shadermend_gpu PUBLIC spirv_headers PRIVATE vulkan_headers ${CMAKE_DL_LIBS})
