"""HLSL pixel shaders under Wine and DXVK, as Direct3D 9 and as Direct3D 11."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from client import Bug, Case, Client, Result
from hlsl_bugs import BUGS, HlslBug, Sample
from launch import Launch
from prepare import HERE, unpacked
from wine import build_program, wine_variables

MAIN = {9: "main(float2 p : VPOS) : COLOR", 11: "main(float4 p : SV_Position) : SV_Target"}
COMPILER_LIBRARIES = ("d3dcompiler_47", "wined3d")


@dataclass(frozen=True)
class Shading:
    """Runs shade.c."""

    version: int
    program: Path
    variables: Mapping[str, str]

    def file_of(self, bug: HlslBug) -> Path:
        return self.program.with_name(f"{bug.name}.hlsl")

    def values(self, samples: Sequence[tuple[HlslBug, Sample]], launch: Launch) -> list[float]:
        command = ["wine", str(self.program), str(self.version)]
        for bug, sample in samples:
            command += [str(self.file_of(bug)), *map(str, (*sample.u, 0, 0, 0)[:4])]
        launch.run(command, self.variables)
        return [float(text) for text in re.findall(r"^red (\S+)", launch.output(), re.MULTILINE)]

    def run_sound(self, bugs: Sequence[HlslBug], launch: Launch) -> Result:
        values = self.values([(bug, bug.sound) for bug in bugs], launch)
        return Result(
            {bug.name for bug, red in zip(bugs, values, strict=False) if bug.sound.accepts(red)}
        )

    def run_wrong(self, bug: HlslBug, launch: Launch) -> float | None:
        return next(iter(self.values([(bug, bug.wrong)], launch)), None)


def dxvk(version: int, folder: Path) -> Client:
    program = build_program(HERE / "direct3d/shade.c", folder / "build")
    for name in COMPILER_LIBRARIES:
        program.with_name(f"{name}.dll").symlink_to(unpacked(f"hlsl/{name}.dll", "direct3d"))
    variables = dict(wine_variables(folder.with_name("wine")))
    variables["WINEDLLOVERRIDES"] += f";{','.join(COMPILER_LIBRARIES)}=n"
    shading = Shading(version, program, variables)

    bugs = [bug for bug in BUGS if version in bug.versions]
    for bug in bugs:
        shading.file_of(bug).write_text(f"float4 u;\nfloat4 {MAIN[version]} {{ {bug.body} }}\n")
    return Client(
        [Case("sound-inputs", partial(shading.run_sound, bugs))],
        bugs=[
            Bug(
                bug.name,
                partial(shading.run_wrong, bug),
                bug.wrong.accepts,
                bug.patches,
                bug.defects,
                bug.is_diagnosed(version),
            )
            for bug in bugs
        ],
    )


dxvk_d3d9 = partial(dxvk, 9)
dxvk_d3d11 = partial(dxvk, 11)
