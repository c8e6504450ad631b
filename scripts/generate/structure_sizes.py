"""Lists the Vulkan structures that the layer may have to copy out of a pNext chain.

Usage: structure_sizes.py VK_XML VULKAN_CORE_H OUTPUT
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

# The structures whose chains the layer edits.
EDITED = {
    "VkBufferCreateInfo",
    "VkComputePipelineCreateInfo",
    "VkDeviceCreateInfo",
    "VkGraphicsPipelineCreateInfo",
    "VkPipelineShaderStageCreateInfo",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoNV",
    "VkShaderModuleCreateInfo",
}


def main(registry: Path, header: Path, output: Path) -> None:
    # The registry also has structures of other platforms and of provisional extensions.
    text = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS[^#]*#endif", "", header.read_text("utf-8"))
    declared = set(re.findall(r"\w+", text))
    lines = []
    for structure in ElementTree.parse(registry).iterfind("types/type[@structextends]"):
        name = structure.attrib["name"]
        tag = structure.find("member[@values]")
        extends = structure.attrib["structextends"].split(",")
        if tag is None or EDITED.isdisjoint(extends):
            continue
        if {name, tag.attrib["values"]} <= declared:
            lines.append(f"case {tag.attrib['values']}: return sizeof({name});\n")
    output.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
