if(TARGET shadermend)
  find_package(nlohmann_json REQUIRED)
  shadermend_test(probe STACKS system current swiftshader gpu
    LIBRARIES shadermend_cli shadermend_probe nlohmann_json::nlohmann_json DEPENDS shadermend)
endif()
