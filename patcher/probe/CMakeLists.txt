add_subdirectory(checks)

# Starting glslang would take longer than a GPU's driver needs for all the checks.
add_executable(compile_checks compile_checks.cpp)
set_target_properties(compile_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(compile_checks PRIVATE shadermend_checks shadermend_compiler)
shadermend_target(compile_checks)
add_custom_command(OUTPUT check_words.inc COMMAND compile_checks check_words.inc DEPENDS compile_checks)

add_library(shadermend_probe STATIC
  compiled_checks.cpp probe.cpp renewal.cpp report.cpp verdict.cpp check_words.inc)
target_include_directories(shadermend_probe PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_probe
  PUBLIC shadermend_checks shadermend_patches
  PRIVATE shadermend_rules shadermend_toolchain)
shadermend_target(shadermend_probe)
