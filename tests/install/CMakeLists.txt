if(NOT SHADERMEND_BUILD_PROGRAM)
  return()
endif()
shadermend_test(install SOURCES prefix_test.cpp library_test.cpp manual_test.cpp
  LIBRARIES shadermend::shadermend DEPENDS installable)
shadermend_test(install_driver SOURCES main_job_test.cpp STACKS system current
  DEPENDS installable install_client)
target_compile_definitions(test_install PRIVATE CMAKE="${CMAKE_COMMAND}"
  COMPILER="${CMAKE_CXX_COMPILER}" FLAGS="${CMAKE_CXX_FLAGS}" LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}")
target_compile_definitions(test_install_driver PRIVATE CMAKE="${CMAKE_COMMAND}"
  LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}" I386="$<$<BOOL:${SHADERMEND_BUILD_32_BIT}>:${SHADERMEND_I386}>")
if(SHADERMEND_BUILD_32_BIT)
  add_dependencies(test_install_driver install_client_32)
endif()

# Only so that the linter has its compile command.
add_library(install_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(install_consumer PRIVATE shadermend::shadermend)
