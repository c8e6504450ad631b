# Header-only, since the layer may need no library but the C runtime.
find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/device_extensions.py)
add_custom_command(OUTPUT device_extensions.inc
  COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} device_extensions.inc
  DEPENDS ${generator} ${VULKAN_REGISTRY}
  VERBATIM)

shadermend_library(engine)
target_sources(shadermend_engine PRIVATE device_extensions.inc)
set_source_files_properties(unknown_extensions.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(shadermend_engine SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(shadermend_engine
  PUBLIC shadermend_rules shadermend_toolchain
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(files.cpp log.cpp PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)
set_source_files_properties(digest.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERMEND_VERSION="${PROJECT_VERSION}")
