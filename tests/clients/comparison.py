"""Runs a client with and without the layer, and says what the layer broke."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from client import Case, Client, Result, distances, regressions
from launch import Launch


@dataclass
class Verdict:
    case: Case
    plain: Result
    kept: int = 0
    distances: Sequence[int] = ()
    changes: dict[str, set[str]] = field(default_factory=dict)
    valid: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)

    def patches(self) -> set[str]:
        return {patch for applied in self.changes.values() for patch in applied}


@dataclass(frozen=True)
class Comparison:
    client: Client
    program: Path
    patches: str
    folder: Path

    def layered(self, case: Case, name: str, options: Sequence[str]) -> Launch:
        return Launch.with_layer(self.folder / case.name / name, self.program, options)

    def faults(self, plain: Result, result: Result, launch: Launch) -> list[str]:
        return regressions(plain, result, self.client.tolerance) + launch.complaints()

    def judge(self, case: Case) -> Verdict:
        plain = case.run(Launch(self.folder / case.name / "plain"))
        if not plain.passed:
            return Verdict(case, plain)
        launch = self.layered(case, "patched", ["-p", self.patches])
        result = case.run(launch)
        verdict = Verdict(
            case,
            plain,
            kept=len(plain.passed & result.passed),
            distances=list(distances(plain, result).values()),
            changes=launch.changes(),
            valid=launch.valid_shaders(),
            faults=self.faults(plain, result, launch),
        )
        if verdict.faults:
            verdict.faults += [self.blame(verdict), f"see {self.folder / case.name}"]
        return verdict

    def blame(self, verdict: Verdict) -> str:
        guilty = []
        for patch in sorted(verdict.patches()):
            launch = self.layered(verdict.case, f"only-{patch}", ["-p", patch])
            if self.faults(verdict.plain, verdict.case.run(launch), launch):
                guilty.append(f"{patch} (shaders {', '.join(sorted(launch.changes()))})")
        return "fails with one patch alone: " + ("; ".join(guilty) or "none")

    def notices_sabotage(self, verdicts: Sequence[Verdict]) -> str | None:
        """The first complaint that comparing makes about shaders that were broken on purpose."""
        for verdict in verdicts:
            if not verdict.plain.passed:
                continue
            launch = self.layered(verdict.case, "sabotaged", self.client.sabotage)
            found = regressions(verdict.plain, verdict.case.run(launch), self.client.tolerance)
            if found and launch.changes():
                return f"{Path(verdict.case.name).name}: {found[0]}"
        return None

    def tidy(self, verdicts: Sequence[Verdict]) -> None:
        for verdict in verdicts:
            if verdict.plain.passed:
                shutil.rmtree(self.folder / verdict.case.name)
