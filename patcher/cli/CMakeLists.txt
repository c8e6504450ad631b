if(NOT SHADERMEND_BUILD_PROGRAM)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The report's page is compiled in, so that the program is one file.
foreach(kind IN ITEMS html css js)
  file(READ report/page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.${kind})
endforeach()
configure_file(report/page.inc.in page.inc @ONLY)

# All but main(), so that tests can link the parts.
shadermend_library(cli)
get_target_property(sources shadermend_cli SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
set_target_properties(shadermend_cli PROPERTIES SOURCES "${sources}")
target_include_directories(shadermend_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_cli
  PUBLIC shadermend_engine
  PRIVATE shadermend_compiler shadermend_probe CLI11::CLI11 nlohmann_json::nlohmann_json vulkan_headers
    Threads::Threads ${CMAKE_DL_LIBS})

add_executable(shadermend main.cpp)
shadermend_warnings(shadermend)
target_link_libraries(shadermend PRIVATE shadermend_cli)
target_link_options(shadermend PRIVATE LINKER:--gc-sections,--as-needed)
add_dependencies(shadermend shadermend_layer)
install(TARGETS shadermend RUNTIME DESTINATION bin)
