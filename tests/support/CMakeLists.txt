configure_file(paths.cpp.in paths.cpp @ONLY)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(shadermend_test_support STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)
target_include_directories(shadermend_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(shadermend_test_support PUBLIC
  shadermend_patches shadermend_compiler shadermend_gpu shadermend_os GTest::gtest fmt::fmt)
shadermend_target(shadermend_test_support)
