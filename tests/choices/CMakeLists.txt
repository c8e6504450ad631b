# Free of GoogleTest, since the benchmarks and the fuzzers use it too.
add_library(every_choice STATIC every_choice.cpp)
target_include_directories(every_choice PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(every_choice PRIVATE
  SAMPLE_LIBRARY="${PROJECT_SOURCE_DIR}/samples/library/math.glsl")
target_link_libraries(every_choice PUBLIC shadermend_patches PRIVATE shadermend_compiler)
shadermend_warnings(every_choice)
