set(grammars ${SPIRV_INCLUDE_DIR}/spirv/unified1)
set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/spirv_grammar.py)
add_custom_command(OUTPUT grammar_tables.inc
  COMMAND Python3::Interpreter ${generator} ${grammars} grammar_tables.inc
  DEPENDS ${generator} ${grammars}/spirv.core.grammar.json
  VERBATIM)

shadermend_library(spirv)
target_sources(shadermend_spirv PRIVATE grammar_tables.inc)
target_include_directories(shadermend_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_spirv PUBLIC shadermend_os spirv_headers)
# As one translation unit, since its time goes to small calls between its files.
set_target_properties(shadermend_spirv PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Never built: it gives clang-tidy and editors a compile command for each file of that unit.
get_target_property(sources shadermend_spirv SOURCES)
add_library(spirv_by_file OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(spirv_by_file PRIVATE
  $<TARGET_PROPERTY:shadermend_spirv,INCLUDE_DIRECTORIES>)
target_link_libraries(spirv_by_file PRIVATE spirv_headers)
