find_program(GLSLANG_PROGRAM NAMES glslang glslangValidator)
if(NOT GLSLANG_PROGRAM)
  message(STATUS "The sample `marbles` is left out: it needs glslangValidator (glslang-tools)")
  return()
endif()

# -g keeps each file's name in its shader, as many applications' builds do.
foreach(shader IN ITEMS screen.vert sky.frag floor.frag marble.frag bright.frag blur.frag tone.frag)
  set(words ${CMAKE_CURRENT_BINARY_DIR}/${shader}.inc)
  add_custom_command(OUTPUT ${words}
    COMMAND ${GLSLANG_PROGRAM} --quiet -V -g -x -o ${words} ${shader}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/shaders DEPENDS shaders/${shader} VERBATIM)
  list(APPEND compiled ${words})
endforeach()

add_executable(marbles marbles.cpp ${compiled})
target_include_directories(marbles PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(marbles PRIVATE sample_png shadermend_gpu)
shadermend_target(marbles)

add_executable(no-black no_black.cpp)
target_link_libraries(no-black PRIVATE sample_png)
shadermend_target(no-black)
