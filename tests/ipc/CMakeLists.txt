shadermend_test(ipc LIBRARIES shadermend_ipc)
