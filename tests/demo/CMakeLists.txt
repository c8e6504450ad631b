if(TARGET demo-render)
  shadermend_test(demo STACKS system current swiftshader gpu DEPENDS shadermend demo-render demo-sheet)
endif()
