# Each part links only those above it.
foreach(part IN ITEMS spirv patches toolchain rules engine api probe cli manual)
  add_subdirectory(${part})
endforeach()
