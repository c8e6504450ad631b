shadermend_test(harness STACKS system current swiftshader gpu)
