find_package(ZLIB REQUIRED)

shadermend_library(archive)
target_link_libraries(shadermend_archive PUBLIC shadermend_engine PRIVATE ZLIB::ZLIB)
