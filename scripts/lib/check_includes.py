"""Checks that includes point one way: down the table below, and never in a cycle."""

import graphlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A folder may include itself and the folders in the rows above its own.
LEVELS = [
    ["patcher/base"],
    ["patcher/os"],
    ["patcher/ipc", "patcher/spirv/binary"],
    ["patcher/spirv/ir"],
    ["patcher/spirv/analysis"],
    ["patcher/spirv/edit"],
    ["patcher/spirv/link"],
    ["patcher/pass"],
    ["patcher/instrument", "patcher/patches", "patcher/toolchain"],
    ["patcher/round_trip", "patcher/rules"],
    ["patcher/engine"],
    ["patcher/api", "patcher/archive", "patcher/diff", "patcher/gpu", "patcher/launch"],
    ["patcher/diagnose", "patcher/live", "patcher/pyroveil"],
    ["patcher/probe", "patcher/replay", "patcher/report"],
    ["patcher/find", "patcher/reduce"],
    ["patcher/cli", "layer"],
]
LEVEL_OF = {folder: level for level, row in enumerate(LEVELS) for folder in row}
# The layer runs inside the application, so it takes nothing from the program's features.
HIGHEST_FOR_LAYER = LEVEL_OF["patcher/engine"]


def folder_of(file: Path) -> str:
    for parent in file.parents:
        if parent.as_posix() in LEVEL_OF:
            return parent.as_posix()
    sys.exit(f"{file}: its folder is not in the table of {Path(__file__).name}")


def may_include(source: str, target: str) -> bool:
    highest = HIGHEST_FOR_LAYER if source == "layer" else LEVEL_OF[source] - 1
    return source == target or LEVEL_OF[target] <= highest


def includes_of(file: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', (ROOT / file).read_text(), re.MULTILINE)
    candidates = (Path(top, name) for name in names for top in ("patcher", "layer"))
    return [path for path in candidates if (ROOT / path).exists()]


def main() -> int:
    faults: list[str] = []
    # A header and its source file count as one unit.
    units: dict[Path, set[Path]] = {}
    for top in ("patcher", "layer"):
        for path in sorted((ROOT / top).rglob("*.[ch]pp")):
            file = path.relative_to(ROOT)
            unit = file.with_suffix("")
            for included in includes_of(file):
                if not may_include(folder_of(file), folder_of(included)):
                    faults.append(f"{file}: may not include {included}")
                if included.with_suffix("") != unit:
                    units.setdefault(unit, set()).add(included.with_suffix(""))
    try:
        graphlib.TopologicalSorter(units).prepare()
    except graphlib.CycleError as error:
        faults.append("a cycle: " + " -> ".join(map(str, reversed(error.args[1]))))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
