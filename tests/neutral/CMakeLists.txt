shadermend_test(neutral STACKS system current swiftshader gpu DEPENDS shadermend_round_trip)
