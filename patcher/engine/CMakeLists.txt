set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/device_extensions.py)
add_custom_command(OUTPUT device_extensions.inc
  COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} device_extensions.inc
  DEPENDS ${generator} ${VULKAN_REGISTRY}
  VERBATIM)

shadermend_library(engine)
target_sources(shadermend_engine PRIVATE device_extensions.inc)
set_source_files_properties(unknown_extensions.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_engine PUBLIC shadermend_instrument shadermend_rules shadermend_toolchain)
