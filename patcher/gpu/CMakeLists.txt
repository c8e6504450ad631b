set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/spirv_requirements.py)
add_custom_command(OUTPUT spirv_requirements.inc
  COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} spirv_requirements.inc
  DEPENDS ${generator} ${VULKAN_REGISTRY}
  VERBATIM)

shadermend_library(gpu)
target_sources(shadermend_gpu PRIVATE spirv_requirements.inc)
set_source_files_properties(shader_device.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_gpu
  PUBLIC spirv_headers PRIVATE shadermend_spirv vulkan_headers ${CMAKE_DL_LIBS})
target_compile_definitions(shadermend_gpu PRIVATE VK_NO_PROTOTYPES)
