shadermend_library(patches)
target_link_libraries(shadermend_patches PUBLIC shadermend_pass)
# Every patch has a function named `run`.
set_target_properties(shadermend_patches PROPERTIES UNITY_BUILD OFF)
