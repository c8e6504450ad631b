# Only scripts/bench builds this.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()
find_package(SPIRV-Tools-opt REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench EXCLUDE_FROM_ALL ${sources})
target_compile_options(bench PRIVATE -O2)
target_compile_definitions(bench PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" CORPUS_FOLDER="${SHADERMEND_CORPUS}")
target_link_libraries(bench PRIVATE every_config shadermend_diagnose shadermend_diff shadermend_compiler
  shadermend_gpu SPIRV-Tools-opt benchmark::benchmark fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_dependencies(bench shadermend)
shadermend_target(bench)
set_target_properties(bench PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
