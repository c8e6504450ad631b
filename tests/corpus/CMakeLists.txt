# The stack chooses only the validators here, and `current` has the system's too.
set(stack system)
if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/current)
  set(stack current)
endif()
shadermend_test(corpus STACKS ${stack} LIBRARIES every_config)
# It is the longest, so CTest starts it first.
set_tests_properties(corpus.${stack} PROPERTIES COST 100)
