shadermend_test(main STACKS system current swiftshader gpu)
