shadermend_test(floats STACKS system current swiftshader gpu)
