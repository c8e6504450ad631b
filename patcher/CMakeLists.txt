# Each part links only those above it.
foreach(part IN ITEMS spirv patches toolchain rules engine probe cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
