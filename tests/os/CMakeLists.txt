shadermend_test(os)
