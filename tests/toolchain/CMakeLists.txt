shadermend_test(toolchain)
