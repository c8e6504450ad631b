"""Lists the names of Vulkan's device extensions.

Usage: device_extensions.py VK_XML OUTPUT
"""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(registry: Path, output: Path) -> None:
    extensions = ElementTree.parse(registry).iterfind("extensions/extension[@type='device']")
    names = [each.attrib["name"] for each in extensions if each.get("supported") != "disabled"]
    output.write_text("".join(f'"{name}",\n' for name in names), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
