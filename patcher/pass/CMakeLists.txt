shadermend_library(pass)
# The registry that this declares is defined beside the patches that it lists.
target_link_libraries(shadermend_pass PUBLIC shadermend_spirv PRIVATE shadermend_patches)
