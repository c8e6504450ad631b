# Header-only, since the layer may need no library but the C runtime.
find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

shadermend_library(engine)
target_include_directories(shadermend_engine SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(shadermend_engine
  PUBLIC shadermend_rules shadermend_toolchain
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(files.cpp log.cpp PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)
set_source_files_properties(digest.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERMEND_VERSION="${PROJECT_VERSION}")
