# The report's page is compiled in, so that the program is one file.
foreach(kind IN ITEMS html css js)
  file(READ page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.${kind})
endforeach()
configure_file(page.inc.in page.inc @ONLY)

shadermend_library(report)
target_include_directories(shadermend_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_report PUBLIC shadermend_diagnose PRIVATE shadermend_diff)
