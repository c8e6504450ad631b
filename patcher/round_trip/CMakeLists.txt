# The helper behind the patch round-trip. The layers of both widths start this one program.
add_executable(shadermend_round_trip main.cpp cache.cpp)
shadermend_target(shadermend_round_trip)
target_link_libraries(shadermend_round_trip PRIVATE shadermend_compiler)
# It runs in a game's container, whose C++ runtime may be older than the system's.
target_link_options(shadermend_round_trip PRIVATE -static-libstdc++ LINKER:--gc-sections,--as-needed)
set_target_properties(shadermend_round_trip PROPERTIES
  OUTPUT_NAME round-trip
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/shadermend)
install(TARGETS shadermend_round_trip RUNTIME DESTINATION libexec/shadermend)
