shadermend_test(memory STACKS system current swiftshader gpu)
