# A Vulkan application for an installed layer to patch: install_client, and install_client_32.
if(NOT TARGET shadermend_gpu)
  add_subdirectory(${PROJECT_SOURCE_DIR}/patcher/gpu gpu)
endif()
add_executable(install_client main.cpp)
target_link_libraries(install_client PRIVATE shadermend_gpu)
shadermend_target(install_client)
set_target_properties(install_client PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set_target_properties(install_client PROPERTIES OUTPUT_NAME install_client_32)
endif()

if(SHADERMEND_BUILD_32_BIT)
  add_custom_target(install_client_32 USES_TERMINAL
    COMMAND ${CMAKE_COMMAND} --build ${build_32} --target install_client VERBATIM)
  add_dependencies(install_client_32 shadermend_layer_32)
endif()
