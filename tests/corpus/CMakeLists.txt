# The stack chooses only the validators here.
shadermend_test(corpus STACKS system current LIBRARIES every_config)
