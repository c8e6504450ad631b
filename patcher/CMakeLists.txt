# Each part links only those above it.
foreach(part IN ITEMS spirv patches toolchain rules engine probe cli)
  add_subdirectory(${part})
endforeach()
