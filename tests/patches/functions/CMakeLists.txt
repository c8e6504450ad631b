shadermend_test(functions STACKS system current swiftshader gpu DEPENDS shadermend_layer shadermend)
