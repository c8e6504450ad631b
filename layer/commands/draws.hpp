// The commands that draw with what is bound, for features that hook them all.
#pragma once

// clang-format off
#define SHADERMEND_DRAW_COMMANDS(X) \
  X(vkCmdDrawMeshTasksEXT), X(vkCmdDrawMeshTasksIndirectEXT), \
  X(vkCmdDrawMeshTasksIndirectCountEXT), SHADERMEND_OTHER_DRAW_COMMANDS(X)

// All but those of VK_EXT_mesh_shader.
#define SHADERMEND_OTHER_DRAW_COMMANDS(X) \
  X(vkCmdDraw), X(vkCmdDrawIndexed), X(vkCmdDrawIndirect), X(vkCmdDrawIndexedIndirect), \
  X(vkCmdDrawIndirectCount), X(vkCmdDrawIndirectCountKHR), X(vkCmdDrawIndirectCountAMD), \
  X(vkCmdDrawIndexedIndirectCount), X(vkCmdDrawIndexedIndirectCountKHR), \
  X(vkCmdDrawIndexedIndirectCountAMD), X(vkCmdDrawIndirectByteCountEXT), X(vkCmdDrawMultiEXT), \
  X(vkCmdDrawMultiIndexedEXT), X(vkCmdDrawMeshTasksNV), X(vkCmdDrawMeshTasksIndirectNV), \
  X(vkCmdDrawMeshTasksIndirectCountNV), X(vkCmdDrawClusterHUAWEI), \
  X(vkCmdDrawClusterIndirectHUAWEI)
// clang-format on
