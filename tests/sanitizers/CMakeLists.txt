# shadermend_target() links it where it is needed. Other builds compile it, so that it cannot rot.
add_library(sanitizer_options OBJECT options.cpp)
shadermend_target(sanitizer_options)
