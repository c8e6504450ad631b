# Header-only, since the layer may need no library but the C runtime.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

shadermend_library(base)
target_include_directories(shadermend_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(shadermend_base PUBLIC nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERMEND_VERSION="${PROJECT_VERSION}")
