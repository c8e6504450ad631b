add_executable(demo-render render.cpp)
target_link_libraries(demo-render PRIVATE sample_png shadermend_compiler shadermend_gpu)
shadermend_target(demo-render)

add_executable(demo-sheet sheet.cpp font.cpp)
target_link_libraries(demo-sheet PRIVATE sample_png shadermend_engine)
shadermend_target(demo-sheet)

add_executable(demo-strip strip.cpp font.cpp)
target_link_libraries(demo-strip PRIVATE sample_png shadermend_engine)
shadermend_target(demo-strip)
# It holds the implementation of a header that the other file includes.
set_source_files_properties(font.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
