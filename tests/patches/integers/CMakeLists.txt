shadermend_test(integers STACKS system current swiftshader gpu)
