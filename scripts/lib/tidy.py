"""Runs clang-tidy on a unity build: tidy.py TOOLS_FOLDER BUILD_FOLDER [FILE.cpp...]

Most of clang-tidy's time goes to the standard library, once for each translation unit. So it is
given the build's own few units, with the headers precompiled.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Tests keep their inputs in globals, and create objects only to see them created.
NOT_FOR_TESTS = "-bugprone-throwing-static-initialization,-bugprone-unused-raii"
# These checks look only at a unit's main file, so a file that could fail them is also run alone.
MAIN_FILE_CHECKS = "-*,misc-unused-using-decls,misc-unused-alias-decls"
MAIN_FILE_SUBJECTS = re.compile(r"^\s*(using [\w:]+;|namespace \w+ =)", re.MULTILINE)


@dataclass
class Unit:
    file: Path
    flags: list[str]

    def sources(self) -> list[Path]:
        if self.file.parent.name != "Unity":
            return [self.file]
        return [Path(name) for name in re.findall(r'#include "(.+)"', self.file.read_text())]


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        units.append(Unit(Path(entry["file"]), words[1 : words.index("-o")]))
    return units


def precompile(tools: Path, unit: Unit) -> None:
    """Clang takes HEADER.pch in place of a HEADER that is given with -include."""
    at = unit.flags.index("-include")
    header = unit.flags[at + 1]
    flags = [*unit.flags[:at], *unit.flags[at + 2 :], "-w", "-fpch-instantiate-templates"]
    subprocess.run([tools / "clang++-22", *flags, header, "-o", f"{header}.pch"], check=True)


def tidy_command(tools: Path, unit: Unit, checks: str = "") -> list[str]:
    if not checks and any(source.is_relative_to(ROOT / "tests") for source in unit.sources()):
        checks = NOT_FOR_TESTS
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"--checks={checks}"]
    return [str(tools / "clang-tidy"), *options, str(unit.file), "--", *unit.flags]


def commands_for(tools: Path, units: list[Unit], chosen: set[Path]) -> list[list[str]]:
    commands = []
    for unit in units:
        if not chosen:
            commands.append(tidy_command(tools, unit))
        for source in unit.sources():
            alone = Unit(source, unit.flags)
            if source in chosen:
                commands.append(tidy_command(tools, alone))
            elif not chosen and alone != unit and MAIN_FILE_SUBJECTS.search(source.read_text()):
                commands.append(tidy_command(tools, alone, MAIN_FILE_CHECKS))
    return commands


def passes(command: list[str]) -> bool:
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        print(ran.stdout or ran.stderr, flush=True)
    return ran.returncode == 0


def main() -> int:
    tools, build, *files = (Path(argument).absolute() for argument in sys.argv[1:])
    units = read_units(build)
    headers = [unit for unit in units if unit.file.name == "cmake_pch.hxx.cxx"]
    units = [unit for unit in units if not all(s.is_relative_to(build) for s in unit.sources())]
    # The largest first, so that no core is left waiting at the end.
    units.sort(key=lambda unit: -len(unit.sources()))

    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True)
    wanted = set(files) or {ROOT / name for name in listed.splitlines()}
    unbuilt = wanted - {source for unit in units for source in unit.sources()}
    for file in sorted(unbuilt):
        print(f"{file}: no target compiles it, so it cannot be checked")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda unit: precompile(tools, unit), headers))
        results = list(pool.map(passes, commands_for(tools, units, set(files))))
    return 0 if all(results) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
