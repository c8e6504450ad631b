shadermend_library(os)
target_link_libraries(shadermend_os PUBLIC shadermend_base Threads::Threads)
