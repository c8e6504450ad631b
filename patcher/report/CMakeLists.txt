find_package(ZLIB REQUIRED)

# The report's page is compiled in, so that the program is one file. Its scripts become one.
foreach(file IN ITEMS page.html page.css
    basics.js data.js address.js search.js list.js code.js detail.js start.js)
  cmake_path(GET file EXTENSION kind)
  file(READ page/${file} text)
  string(APPEND page${kind} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(page.inc.in page.inc @ONLY)

shadermend_library(report)
target_include_directories(shadermend_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shadermend_report
  PUBLIC shadermend_archive shadermend_diagnose
  PRIVATE shadermend_compiler shadermend_diff ZLIB::ZLIB)
