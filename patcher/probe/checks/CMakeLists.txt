find_package(fmt REQUIRED)
shadermend_library(checks)
target_link_libraries(shadermend_checks PUBLIC shadermend_gpu fmt::fmt-header-only)
