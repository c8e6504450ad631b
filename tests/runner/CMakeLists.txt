shadermend_test(runner)
