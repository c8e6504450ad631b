"""`find` and `diagnose` on a Direct3D 11 game with a NaN in one shader, under Wine and DXVK."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from launch import Launch
from prepare import HERE
from wine import build_program, wine_variables

MOST_LAUNCHES = 15
OTHER_HASHES = {"DXVK_CONFIG": "d3d11.floatControls=False"}
NO_BLACK_PIXEL = (
    "from PIL import Image; exit((0, 0, 0) in Image.open('out.ppm').convert('RGB').getdata())"
)
TEST = ("--test", f'/usr/bin/python3 -c "{NO_BLACK_PIXEL}"')


@dataclass(frozen=True)
class Search:
    name: str
    command: Sequence[str]
    options: Sequence[str] = ()
    flags: Sequence[str] = ()
    diagnoses: bool = False


SEARCHES = (
    Search("diagnose", ["launcher.exe"], diagnoses=True),
    Search("game", ["game.exe"]),
    Search("unaided", ["game.exe"], ["--no-diagnose"]),
    Search("launcher", ["launcher.exe"], ["--no-diagnose"]),
    Search("launcher-that-exits", ["start", "game.exe"], TEST),
    Search("crash-at-exit", ["game.exe"], ["--no-diagnose", *TEST], flags=["-DSLOPPY"]),
)


@dataclass(frozen=True)
class Game:
    """A folder with the game in it."""

    program: Path
    folder: Path
    variables: Mapping[str, str]

    def run(
        self, step: str, arguments: Sequence[str], variables: Mapping[str, str] | None = None
    ) -> str:
        """What shadermend prints with these arguments."""
        launch = Launch(self.folder / step, ["env", "-C", str(self.folder), str(self.program)])
        launch.run(arguments, {**self.variables, **(variables or {})})
        return launch.output()

    def hashes(self, dump: str) -> set[str]:
        return {path.stem for path in (self.folder / dump).glob("*.json")}

    def faults_of_search(self, search: Search) -> list[str]:
        command = ["--", "wine", *search.command]
        output = self.run("find", ["find", "-o", "fix.toml", *search.options, *command])
        launches = len(re.findall(r"^Run \d+", output, re.MULTILINE))
        print(f"  {search.name}: {launches} launches", flush=True)
        if "Found: safe-log on 1 shader" not in output:
            return ["it does not find safe-log on one shader"]
        if launches > MOST_LAUNCHES:
            return [f"it takes more than {MOST_LAUNCHES} launches"]
        return self.faults_of_rule(re.findall(r"^Shader (\w+)", output, re.MULTILINE)[0])

    def faults_of_diagnosis(self, search: Search) -> list[str]:
        output = self.run("diagnose", ["diagnose", "-o", "fix.toml", "--", "wine", *search.command])
        found = re.findall(r"^  shader (\w+).*safe-log mends it", output, re.MULTILINE)
        print(f"  {search.name}: 1 launch", flush=True)
        if not found or "1 finding in 1 of" not in output:
            return ["its one finding is not one that safe-log mends"]
        return self.faults_of_rule(found[0])

    def faults_of_rule(self, shader: str) -> list[str]:
        faults = []
        with_fix = ["run", "--rules", "fix.toml"]
        changed = [*with_fix, "--dump", "changed", "--", "wine", "game.exe"]
        if "black 0 " not in self.run("other-hashes", changed, OTHER_HASHES):
            faults.append("the rule does not outlast other hashes")
        if not self.hashes("changed") or shader in self.hashes("changed"):
            faults.append("DXVK's setting does not change the hash")
        shutil.copy(self.folder / "game.exe", self.folder / "other.exe")
        output = self.run("other-game", [*with_fix, "--", "wine", "other.exe"])
        if not re.search(r"^black [1-9]", output, re.MULTILINE) or "shadermend:" in output:
            faults.append("the rule is not inactive and silent in another application")
        return faults


def dxvk_find(program: Path, folder: Path, match: str) -> bool | None:
    """Whether every search passes; None if `match` leaves none."""
    outcomes = []
    for search in (search for search in SEARCHES if match in search.name):
        game = Game(program, folder / search.name, wine_variables(folder.with_name("wine")))
        build_program(HERE / "direct3d/game.c", game.folder, search.flags)
        if "launcher.exe" in search.command:
            launcher = build_program(HERE / "direct3d/launcher.c", game.folder / "launcher")
            os.link(launcher, game.folder / launcher.name)
        faults = (game.faults_of_diagnosis if search.diagnoses else game.faults_of_search)(search)
        for fault in faults:
            print(f"  FAILED: {fault}: see {game.folder}")
        outcomes.append(not faults)
    return all(outcomes) if outcomes else None
