shadermend_test(spirv)
