shadermend_test(neutral STACKS system current swiftshader gpu)
