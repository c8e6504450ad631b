if(NOT SHADERMEND_BUILD_PROGRAM)
  return()
endif()
shadermend_test(round_trip SOURCES patch_test.cpp STACKS system current swiftshader gpu
  DEPENDS shadermend)
# The patch works the same on every stack, so the corpus goes through it once.
shadermend_test(round_trip_corpus SOURCES corpus_test.cpp DEPENDS shadermend_round_trip)
set_tests_properties(round_trip_corpus PROPERTIES COST 90)
