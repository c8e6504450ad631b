"""Writes what the layer must know of Vulkan's structures to copy them.

Usage: vulkan_structures.py VK_XML VULKAN_CORE_H SIZES_OUTPUT MEMBERS_OUTPUT
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The structures that the layer keeps, with all that hangs off them.
KEPT = {
    "VkComputePipelineCreateInfo",
    "VkGraphicsPipelineCreateInfo",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkShaderCreateInfoEXT",
}
# Those whose chains it only edits.
EDITED = {
    "VkBufferCreateInfo",
    "VkDeviceCreateInfo",
    "VkMemoryAllocateInfo",
    "VkRayTracingPipelineCreateInfoNV",
    "VkShaderModuleCreateInfo",
}


def is_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def members_of(structure: Element) -> list[Element]:
    return [member for member in structure.iterfind("member") if is_vulkan(member)]


def pointer_depth(member: Element) -> int:
    return sum((part.tail or "").count("*") for part in member.iterfind("type"))


class Registry:
    def __init__(self, registry: Path, header: Path) -> None:
        # The registry also has structures of other platforms and of provisional extensions.
        text = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS[^#]*#endif", "", header.read_text("utf-8"))
        self.declared = set(re.findall(r"\w+", text))
        self.types = {
            each.get("name", each.findtext("name", "")): each
            for each in ElementTree.parse(registry).iterfind("types/type")
            if is_vulkan(each)
        }

    def category(self, name: str) -> str:
        return self.types[name].get("category", "") if name in self.types else ""

    def links(self, extended: set[str]) -> dict[str, str]:
        """The sType of each structure that can be in the chain of one of these."""
        found = {}
        for name, structure in self.types.items():
            tag = structure.find("member[@values]")
            if tag is None or extended.isdisjoint(structure.get("structextends", "").split(",")):
                continue
            if {name, tag.attrib["values"]} <= self.declared:
                found[name] = tag.attrib["values"]
        return found

    def reachable(self, roots: set[str]) -> set[str]:
        names: set[str] = set()
        while not roots <= names:
            names |= roots
            held = {m.findtext("type", "") for name in names for m in members_of(self.types[name])}
            roots = {name for name in held if self.category(name) == "struct"}
            roots |= set(self.links(names))
        return names

    def step(self, structure: Element, member: Element) -> str | None:
        """The copier's call for a member, or None if its bytes are all there is to it."""
        name, kind = member.findtext("name", ""), member.findtext("type", "")
        category, depth = self.category(kind), pointer_depth(member)
        length = member.get("altlen", member.get("len", "1"))
        siblings = {each.findtext("name") for each in members_of(structure)}
        count = re.sub(r"\w+", lambda word: "s." * (word[0] in siblings) + word[0], length)
        is_array = "[" in (member.findall("name")[0].tail or "")
        if name == "pNext":
            return "chain(s.pNext)"
        if category == "handle" and depth <= 1 and not is_array:
            object_type = self.types[kind].get("objtypeenum", "VK_OBJECT_TYPE_UNKNOWN")
            if depth == 0:
                return f"handle({object_type}, s.{name})"
            return f"handles({object_type}, s.{name}, {count})"
        if category in {"handle", "union", "funcpointer"} or depth > 1:
            return "refuse()"
        if depth == 0:
            return f"contents(s.{name})" if category == "struct" else None
        if length == "null-terminated":
            return f"string(s.{name})"
        # The driver writes through it, or nothing tells its size.
        if "const" not in (member.text or "") or (kind == "void" and length == "1"):
            return f"refuse_unless_null(s.{name})"
        return f"{'bytes' if kind == 'void' else 'array'}(s.{name}, {count})"

    def visitor(self, name: str) -> str:
        structure = self.types[name]
        members = members_of(structure)
        steps = [step for member in members if (step := self.step(structure, member))]
        if not steps:
            return ""
        # Only the specification's prose says when such a pointer can be followed.
        if any(pointer_depth(each) and each.get("noautovalidity") for each in members[2:]):
            steps.insert(0, "require_pruned(s)")
        body = "".join(f"  copier.{step};\n" for step in steps)
        return (
            f"template <class Copier>\nvoid visit_members(Copier& copier, {name}& s) {{\n{body}}}\n"
        )


def main(registry_path: Path, header: Path, sizes: Path, members: Path) -> None:
    registry = Registry(registry_path, header)
    kept = registry.reachable(KEPT)
    sized = registry.links(kept | EDITED)
    sizes.write_text(
        "".join(f"case {tag}: return sizeof({name});\n" for name, tag in sized.items()), "utf-8"
    )
    cases = "".join(
        f"    case {tag}: return copier.contents(reinterpret_cast<{name}&>(link));\n"
        for name, tag in registry.links(kept).items()
    )
    members.write_text(
        "".join(registry.visitor(name) for name in sorted(kept))
        + "template <class Copier>\nvoid visit_link(Copier& copier, VkBaseInStructure& link) {\n"
        + f"  switch (link.sType) {{\n{cases}    default: return copier.refuse();\n  }}\n}}\n",
        "utf-8",
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
