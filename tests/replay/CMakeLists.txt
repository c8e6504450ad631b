if(NOT TARGET shadermend)
  return()
endif()
add_library(llvm_trap MODULE llvm_trap/trap.cpp)
target_link_libraries(llvm_trap PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(llvm_trap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_test(replay STACKS system current swiftshader gpu
  DEPENDS shadermend find_client llvm_trap)
