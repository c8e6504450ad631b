shadermend_test(emulations STACKS system current swiftshader gpu DEPENDS shadermend_layer shadermend)
