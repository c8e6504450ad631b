# The layer's library and its two manifests.
set(manifest VkLayer_shadermend_patch.json)
set(library VkLayer_shadermend_patch)
math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
if(bits EQUAL 32)
  # Named apart, so that both builds can share a prefix.
  set(manifest VkLayer_shadermend_patch_32.json)
  set(library VkLayer_shadermend_patch_32)
endif()
file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})

set(structures
  ${CMAKE_CURRENT_BINARY_DIR}/structure_sizes.inc ${CMAKE_CURRENT_BINARY_DIR}/structure_members.inc)
set(generator ${PROJECT_SOURCE_DIR}/scripts/generate/vulkan_structures.py)
set(vulkan_header ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h)
add_custom_command(OUTPUT ${structures}
  COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} ${vulkan_header} ${structures}
  DEPENDS ${generator} ${VULKAN_REGISTRY} ${vulkan_header}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/json/write_manifest.cpp)
add_library(shadermend_layer MODULE ${sources} ${structures})
shadermend_target(shadermend_layer)
shadermend_device_tables(shadermend_layer feature_fields extension_features extension_dependencies)
# A unit for each folder, since several features name their hooks after the same commands.
set_target_properties(shadermend_layer PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(shadermend_layer PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(shadermend_layer PRIVATE
  VK_NO_PROTOTYPES SHADERMEND_LAYER_VERSION="${PROJECT_VERSION}")
target_link_libraries(shadermend_layer PRIVATE shadermend_engine shadermend_ipc vulkan_headers)
# Applications bring C++ runtimes of their own, so this one is private. It allocates when it is
# loaded and never frees, so the library stays loaded.
target_link_options(shadermend_layer PRIVATE -static-libstdc++
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections,--as-needed,-z,nodelete)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(shadermend_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(shadermend_layer PROPERTIES
  OUTPUT_NAME ${library}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${library_dir}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS shadermend_layer LIBRARY DESTINATION ${library_dir} COMPONENT layer)

add_executable(shadermend_write_manifest json/write_manifest.cpp)
shadermend_target(shadermend_write_manifest)
target_include_directories(shadermend_write_manifest PRIVATE .)
target_link_libraries(shadermend_write_manifest PRIVATE shadermend_patches vulkan_headers)
set_target_properties(shadermend_write_manifest PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Older loaders ignore VK_INSTANCE_LAYERS for a layer that is only implicit.
set(library_path
  ../../../${library_dir}/${CMAKE_SHARED_MODULE_PREFIX}${library}${CMAKE_SHARED_MODULE_SUFFIX})
set(template ${CMAKE_CURRENT_BINARY_DIR}/manifest.json)
configure_file(json/manifest.json.in ${template} @ONLY)
foreach(kind IN ITEMS implicit explicit)
  set(folder share/vulkan/${kind}_layer.d)
  set(output ${PROJECT_BINARY_DIR}/${folder}/${manifest})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND shadermend_write_manifest ${template} ${kind} ${output}
    DEPENDS shadermend_write_manifest ${template}
    VERBATIM)
  list(APPEND manifests ${output})
  install(FILES ${output} DESTINATION ${folder} COMPONENT layer)
endforeach()
add_custom_target(shadermend_manifests DEPENDS ${manifests})
add_dependencies(shadermend_layer shadermend_manifests)
