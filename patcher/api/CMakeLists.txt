# The library behind find_package(shadermend). It is shared, so that its user needs no SPIRV-Tools,
# and may have another version of them.
include(CMakePackageConfigHelpers)

add_library(shadermend_api SHARED patcher.cpp)
add_library(shadermend::shadermend ALIAS shadermend_api)
shadermend_target(shadermend_api)
target_compile_features(shadermend_api INTERFACE cxx_std_17)
target_include_directories(shadermend_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(shadermend_api PRIVATE shadermend_engine)
target_link_options(shadermend_api PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections,--as-needed)
set_target_properties(shadermend_api PROPERTIES
  OUTPUT_NAME shadermend
  EXPORT_NAME shadermend
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/shadermend)
# A program written for one release builds against every later one.
write_basic_package_version_file(shadermend-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS shadermend_api EXPORT shadermend INCLUDES DESTINATION include)
install(DIRECTORY shadermend DESTINATION include)
install(EXPORT shadermend NAMESPACE shadermend:: FILE shadermend-targets.cmake
  DESTINATION ${package})
install(FILES shadermend-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/shadermend-config-version.cmake
  DESTINATION ${package})
