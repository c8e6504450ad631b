shadermend_library(launch)
target_link_libraries(shadermend_launch PUBLIC shadermend_engine PRIVATE vulkan_headers ${CMAKE_DL_LIBS})
