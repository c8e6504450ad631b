"""Writes a table of what a Vulkan device can offer. The output's file name says which.

Usage: device_tables.py VK_XML VULKAN_CORE_H OUTPUT
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# Any one of the sets is enough, and all the names in it are needed.
Alternatives = list[frozenset[str]]

# Render passes and DRM format modifiers depend on these for their structures, not their features.
NEEDED_FOR_STRUCTURES = {"VK_KHR_multiview", "VK_KHR_sampler_ycbcr_conversion"}


class Field(NamedTuple):
    structure: str
    name: str


def alternatives(tokens: Iterator[str]) -> Alternatives:
    """Reads a `depends` expression, in which + and , bind equally, from the left."""
    result: Alternatives = [frozenset()]
    operator = "+"
    for token in tokens:
        if token == ")":
            break
        if token in "+,":
            operator = token
            continue
        term = alternatives(tokens) if token == "(" else [frozenset([token])]
        result = result + term if operator == "," else [a | b for a in result for b in term]
    return result


def version_in(needs: frozenset[str]) -> str:
    return max((each for each in needs if each.startswith("VK_VERSION_")), default="VK_VERSION_1_0")


class Registry:
    def __init__(self, registry: Path, header: Path) -> None:
        self.tree = ElementTree.parse(registry)
        self.extensions = {
            each.attrib["name"]: each
            for each in self.tree.iterfind("extensions/extension[@type='device']")
            if each.get("supported") != "disabled"
        }
        self.aliases = {
            each.attrib["name"]: each.attrib["alias"]
            for each in self.tree.iterfind("types/type[@alias]")
        }
        self.core_types = self.types_of(*self.tree.iterfind("feature"))
        # The registry also has structures of other platforms and of provisional extensions.
        text = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS[^#]*#endif", "", header.read_text("utf-8"))
        declared = set(re.findall(r"\w+", text))
        self.tags: dict[str, str] = {}
        self.fields: list[Field] = []
        for structure in self.tree.iterfind("types/type[@category='struct']"):
            name = structure.attrib["name"]
            extends = structure.get("structextends", "").split(",")
            if name == "VkPhysicalDeviceFeatures":
                self.tags[name] = "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"
            elif name in declared and "VkPhysicalDeviceFeatures2" in extends:
                self.tags[name] = next(structure.iterfind("member[@values]")).attrib["values"]
            else:
                continue
            if self.tags[name] not in declared:
                continue
            members = structure.iterfind("member[type='VkBool32']")
            self.fields += [Field(name, each.findtext("name", "")) for each in members]

    def types_of(self, *owners: Element) -> set[str]:
        names = (each.attrib["name"] for owner in owners for each in owner.iterfind("require/type"))
        return {self.aliases.get(name, name) for name in names}

    def required_by(self, requirement: Element) -> set[Field]:
        named = (
            (each.attrib["struct"], each.attrib["name"]) for each in requirement.iter("feature")
        )
        return {Field(self.aliases.get(structure, structure), name) for structure, name in named}

    def guaranteed_by(self, extension: str) -> set[Field]:
        """The features that every device with this extension has."""
        requirements = self.extensions[extension].iterfind("require")
        always = (each for each in requirements if "depends" not in each.attrib)
        return {field for each in always for field in self.required_by(each)}

    def standing_for(self, extension: str) -> set[Field]:
        """The core's features for the whole extension. It cannot be enabled without them."""
        requirements = self.tree.iterfind(f"feature/require[@depends='{extension}']")
        return {field for each in requirements for field in self.required_by(each)}

    def dependencies_of(self, extension: str) -> Alternatives:
        depends = self.extensions[extension].get("depends", "")
        return alternatives(iter(re.findall(r"\w+|\S", depends)))

    def prerequisites_of(self, extension: str) -> set[str]:
        """Those that it always needs, by name or as part of a later version of Vulkan."""
        options = self.dependencies_of(extension)

        def is_in(other: str, needs: frozenset[str]) -> bool:
            promoted = self.extensions[other].get("promotedto", "")
            return other in needs or "VK_VERSION_" < promoted <= version_in(needs)

        named = {other for needs in options for other in needs if other in self.extensions}
        return {other for other in named if all(is_in(other, needs) for needs in options)}

    def provided_by(self, extension: str) -> set[Field]:
        """The members of its structures, and those of the core that stand for the same."""
        types = self.types_of(self.extensions[extension])
        own = {field for field in self.fields if field.structure in types}
        own |= self.standing_for(extension)
        promoted = {field.name for field in own if field.structure in self.core_types}
        return own | {
            field
            for field in self.fields
            if field.name in promoted and field.structure in self.core_types
        }

    def extension_names(self) -> Iterator[str]:
        return (f'"{name}"' for name in self.extensions)

    def feature_names(self) -> Iterator[str]:
        return (f'"{name}"' for name in sorted({field.name for field in self.fields}))

    def feature_fields(self) -> Iterator[str]:
        for structure, name in self.fields:
            place = f"{structure}, {name}"
            if structure == "VkPhysicalDeviceFeatures":
                place = f"VkPhysicalDeviceFeatures2, features.{name}"
            yield f'{{"{name}", {self.tags[structure]}, offsetof({place})}}'

    def extension_features(self) -> Iterator[str]:
        for name in self.extensions:
            provided = self.provided_by(name)
            required = self.guaranteed_by(name)
            for other in self.prerequisites_of(name) - NEEDED_FOR_STRUCTURES:
                required |= self.guaranteed_by(other) | self.standing_for(other)
            required = required - provided | self.standing_for(name)
            for at, field in enumerate(self.fields):
                if field in provided:
                    yield f'{{"{name}", {at}, true}}'
                if field in required:
                    yield f'{{"{name}", {at}, false}}'

    def extension_dependencies(self) -> Iterator[str]:
        for name in self.extensions:
            for needs in self.dependencies_of(name):
                version = version_in(needs).replace("VK_", "VK_API_")
                others = " ".join(sorted(needs & self.extensions.keys()))
                yield f'{{"{name}", {version}, "{others}"}}'


def main(registry: Path, header: Path, output: Path) -> None:
    tables = {
        "extension_names": Registry.extension_names,
        "feature_names": Registry.feature_names,
        "feature_fields": Registry.feature_fields,
        "extension_features": Registry.extension_features,
        "extension_dependencies": Registry.extension_dependencies,
    }
    rows = tables[output.stem](Registry(registry, header))
    output.write_text("".join(f"{row},\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
