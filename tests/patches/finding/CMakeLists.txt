shadermend_test(finding STACKS system current swiftshader gpu)
