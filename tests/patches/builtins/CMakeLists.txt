shadermend_test(builtins STACKS system current swiftshader gpu)
