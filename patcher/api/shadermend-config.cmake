include("${CMAKE_CURRENT_LIST_DIR}/shadermend-targets.cmake")
