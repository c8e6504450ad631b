# What is installed as a whole, and CPack's .deb and tarball of it.
add_custom_target(installable)
add_dependencies(installable shadermend shadermend_api shadermend_manual)
if(SHADERMEND_BUILD_32_BIT)
  add_dependencies(installable shadermend_layer_32)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)

install(DIRECTORY samples/library samples/rewrite samples/rules
  DESTINATION share/shadermend/samples)
file(GLOB installed_samples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  samples/library/* samples/rewrite/* samples/rules/*)
list(TRANSFORM installed_samples PREPEND share/shadermend/)
list(JOIN installed_samples " " installed_samples)

file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(scripts/lib/uninstall.in uninstall @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/uninstall DESTINATION share/shadermend)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME shadermend-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "shadermend maintainers")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION
  "Mends shaders that a driver gets wrong, in applications that cannot be rebuilt.
Has the layer, the shadermend program, and the patcher as a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_SHADERMEND_SYSROOT ${CMAKE_SYSROOT})
include(CPack)
