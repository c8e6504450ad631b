find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)

# scripts/setup leaves current Vulkan and SPIR-V headers here when the system's are older than 1.4.
set(SHADERMEND_HEADERS ${PROJECT_SOURCE_DIR}/.deps/headers CACHE PATH
  "A folder whose vulkan/ and spirv/ headers are preferred to the system's")
find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h
  HINTS ${SHADERMEND_HEADERS} $ENV{VULKAN_SDK}/include NO_CACHE REQUIRED)
file(REAL_PATH ${VULKAN_INCLUDE_DIR}/vulkan vulkan_dir)
find_file(VULKAN_REGISTRY vk.xml HINTS ${vulkan_dir}/../../share/vulkan/registry NO_CACHE REQUIRED)
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json
  HINTS ${SHADERMEND_HEADERS} $ENV{VULKAN_SDK}/include NO_CACHE REQUIRED)

add_library(vulkan_headers INTERFACE)
target_include_directories(vulkan_headers SYSTEM INTERFACE ${VULKAN_INCLUDE_DIR})
add_library(spirv_headers INTERFACE)
target_include_directories(spirv_headers SYSTEM INTERFACE ${SPIRV_INCLUDE_DIR})
