# Free of GoogleTest, since the benchmarks and the fuzzers use it too.
add_library(every_config STATIC every_config.cpp)
target_include_directories(every_config PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(every_config PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/samples")
target_link_libraries(every_config PUBLIC shadermend_patches PRIVATE shadermend_compiler)
shadermend_target(every_config)
