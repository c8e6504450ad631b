"""Lists what a Vulkan device needs for each SPIR-V capability and extension.

Usage: spirv_requirements.py VK_XML OUTPUT
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# Pipelines may need these, though no capability names them.
ALSO = ["VK_EXT_mutable_descriptor_type", "VK_EXT_inline_uniform_block", "VK_KHR_maintenance5"]
# Each of these rules out another, which more shaders use.
NEVER = [
    "VK_EXT_buffer_device_address",
    "VK_EXT_fragment_density_map",
    "VK_NV_shading_rate_image",
    "VK_NV_ray_tracing",
    "VK_NV_mesh_shader",
]
CORE = [f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)]


def flags_of(structure: Element) -> str:
    members = (each for each in structure.iterfind("member") if each.findtext("type") == "VkBool32")
    return " ".join(each.findtext("name", "") for each in members)


def structure_row(extension: str, structure: Element) -> str:
    kind = next(each.attrib["values"] for each in structure.iterfind("member[@values]"))
    return f'{{"{extension}", {kind}, "{flags_of(structure)}"}}'


def enabler_row(subject: str, enable: Element) -> str:
    value = enable.get("value", "VK_TRUE")
    flag = enable.get("feature") or (enable.get("member", "") if value == "VK_TRUE" else value)
    where = enable.get("requires") or enable.get("version") or enable.attrib["extension"]
    return f'{{"{subject}", "{flag}", "{where}"}}'


def table(declaration: str, rows: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def main(registry: Path, output: Path) -> None:
    root = ElementTree.parse(registry).getroot()
    types = {each.attrib["name"]: each for each in root.iterfind("types/type[@category='struct']")}
    usable = {
        each.attrib["name"]: each
        for each in root.iterfind("extensions/extension[@type='device']")
        if "vulkan" in each.attrib["supported"].split(",")
        and "platform" not in each.attrib
        and each.attrib["name"] not in NEVER
    }
    subjects = [*root.iterfind("spirvcapabilities/*"), *root.iterfind("spirvextensions/*")]
    enablers = [enabler_row(each.attrib["name"], enable) for each in subjects for enable in each]

    wanted: set[str] = set()
    pending = ALSO + re.findall(r"\w+", " ".join(enablers))
    while pending:
        name = pending.pop()
        if name in usable and name not in wanted:
            wanted.add(name)
            pending += re.findall(r"\w+", usable[name].get("depends", ""))

    structures = []
    for name in sorted(wanted):
        for required in usable[name].iterfind("require/type"):
            structure = types.get(required.attrib["name"])
            if structure is None:
                continue
            structure = types[structure.get("alias", structure.attrib["name"])]
            if "VkPhysicalDeviceFeatures2" in structure.get("structextends", ""):
                structures.append(structure_row(name, structure))
    core = [structure_row(f"VK_VERSION_1_{at + 1}", types[name]) for at, name in enumerate(CORE)]
    core_flags = flags_of(types["VkPhysicalDeviceFeatures"])
    output.write_text(
        table("Enabler kEnablers", enablers)
        + table("const char* kShaderExtensions", [f'"{name}"' for name in sorted(wanted)])
        + table("FeatureStructure kFeatureStructures", core + structures)
        + f'constexpr std::string_view kCoreFlags = "{core_flags}";\n',
        "utf-8",
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
