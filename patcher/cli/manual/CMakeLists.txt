# The man page and the shells' completion, written at build time from the commands and the registry.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(write_manual ${sources})
shadermend_target(write_manual)
target_link_libraries(write_manual PRIVATE shadermend_cli)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(man share/man/man1/shadermend.1)
set(bash share/bash-completion/completions/shadermend)
set(zsh share/zsh/site-functions/_shadermend)
set(fish share/fish/vendor_completions.d/shadermend.fish)
foreach(kind IN ITEMS man bash zsh fish)
  cmake_path(GET ${kind} PARENT_PATH folder)
  set(output ${PROJECT_BINARY_DIR}/${${kind}})
  add_custom_command(OUTPUT ${output} COMMAND write_manual ${kind} ${output} DEPENDS write_manual
    VERBATIM)
  list(APPEND outputs ${output})
  install(FILES ${output} DESTINATION ${folder})
endforeach()
add_custom_target(shadermend_manual ALL DEPENDS ${outputs})
