# Linked only by the preset `asan`. Other builds compile them, so that they cannot rot.
foreach(name IN ITEMS module library rules list archive)
  if(SHADERMEND_BUILD_FUZZERS)
    add_executable(fuzz_${name} ${name}.cpp type_cache.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer
      LINKER:--wrap=__ubsan_handle_dynamic_type_cache_miss_abort)
    set_target_properties(fuzz_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp type_cache.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE every_config shadermend_rules shadermend_compiler)
  shadermend_target(fuzz_${name})
endforeach()
target_link_libraries(fuzz_archive PRIVATE shadermend_archive)
target_sources(fuzz_module PRIVATE mutator.cpp)
target_sources(fuzz_library PRIVATE mutator.cpp)

add_executable(fuzz_seeds seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE every_config shadermend_engine shadermend_compiler)
set_target_properties(fuzz_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_target(fuzz_seeds)
