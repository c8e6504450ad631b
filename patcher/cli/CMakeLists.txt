find_package(CLI11 REQUIRED)

# All but main(), so that tests and the manual's writer can link the commands.
file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
shadermend_library(cli ${sources})
target_link_libraries(shadermend_cli
  PUBLIC shadermend_archive shadermend_engine
  PRIVATE shadermend_compiler shadermend_find shadermend_probe shadermend_report shadermend_diff
    shadermend_diagnose shadermend_live shadermend_pyroveil shadermend_reduce CLI11::CLI11)

add_executable(shadermend main.cpp)
shadermend_target(shadermend)
target_link_libraries(shadermend PRIVATE shadermend_cli)
target_link_options(shadermend PRIVATE LINKER:--gc-sections,--as-needed)
add_dependencies(shadermend shadermend_layer shadermend_round_trip)
install(TARGETS shadermend RUNTIME DESTINATION bin)

add_subdirectory(manual)
