shadermend_test(control STACKS system current swiftshader gpu)
