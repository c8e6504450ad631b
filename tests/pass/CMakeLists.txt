shadermend_test(pass)
