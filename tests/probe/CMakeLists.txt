if(TARGET shadermend)
  find_package(nlohmann_json REQUIRED)
  shadermend_test(probe STACKS system current swiftshader gpu
    LIBRARIES shadermend_cli shadermend_probe nlohmann_json::nlohmann_json DEPENDS shadermend)
  # The checks take fmt as headers alone, which the precompiled header does not.
  set_target_properties(test_probe PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
