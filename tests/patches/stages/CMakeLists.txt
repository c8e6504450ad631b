shadermend_test(stages STACKS system current swiftshader gpu)
