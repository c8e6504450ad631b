"""Lists the Vulkan structures that the layer may have to copy out of a pNext chain.

Usage: structure_sizes.py VK_XML VULKAN_CORE_H OUTPUT
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

# The structures whose chains the layer edits or keeps.
EDITED = {
    "VkBufferCreateInfo",
    "VkComputePipelineCreateInfo",
    "VkDeviceCreateInfo",
    "VkGraphicsPipelineCreateInfo",
    "VkPipelineColorBlendStateCreateInfo",
    "VkPipelineMultisampleStateCreateInfo",
    "VkPipelineRasterizationStateCreateInfo",
    "VkPipelineShaderStageCreateInfo",
    "VkPipelineTessellationStateCreateInfo",
    "VkPipelineVertexInputStateCreateInfo",
    "VkPipelineViewportStateCreateInfo",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoNV",
    "VkShaderModuleCreateInfo",
}


def is_self_contained(name: str, types: dict[str, ElementTree.Element]) -> bool:
    """Whether a copy of its bytes is a whole copy: it has no handle, and no pointer but pNext."""
    definition = types.get(name)
    if definition is None:
        return True
    if definition.get("category") == "handle":
        return False
    return all(
        "*" not in "".join(member.itertext())
        and is_self_contained(member.findtext("type", ""), types)
        for member in definition.iterfind("member")
        if member.findtext("name") != "pNext"
    )


def main(registry: Path, header: Path, output: Path) -> None:
    # The registry also has structures of other platforms and of provisional extensions.
    text = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS[^#]*#endif", "", header.read_text("utf-8"))
    declared = set(re.findall(r"\w+", text))
    lines = []
    tree = ElementTree.parse(registry)
    types = {
        each.get("name", each.findtext("name", "")): each for each in tree.iterfind("types/type")
    }
    for structure in tree.iterfind("types/type[@structextends]"):
        name = structure.attrib["name"]
        tag = structure.find("member[@values]")
        extends = structure.attrib["structextends"].split(",")
        if tag is None or EDITED.isdisjoint(extends):
            continue
        if {name, tag.attrib["values"]} <= declared:
            whole = str(is_self_contained(name, types)).lower()
            lines.append(f"case {tag.attrib['values']}: return {{sizeof({name}), {whole}}};\n")
    output.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
