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
if(SHADERMEND_BUILD_FUZZERS)
  # Nearly all of their time is spent here. Optimising the rest would cost more than it saves.
  target_compile_options(shadermend_spirv PRIVATE -O1)
  set_target_properties(shadermend_spirv PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
