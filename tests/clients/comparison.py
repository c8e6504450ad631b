"""Runs a client with and without the layer, and says what the layer broke."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from client import Bug, Case, Client, Result, distances, regressions
from launch import Launch

# How often a case is run alone again, to see whether a check that failed with the layer also fails
# there at times. One of vkd3d's reads a target that was never written, and fails one run in three.
RERUNS = 24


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

    def with_flaky_checks(self, case: Case, plain: Result, layered: Result, name: str) -> Result:
        """`plain`, with the failures of `layered` that further runs without the layer have too."""
        for rerun in range(RERUNS):
            if not layered.failed - plain.failed:
                break
            again = case.run(Launch(self.folder / case.name / f"plain-for-{name}-{rerun}"))
            for check in again.failed - plain.failed:
                print(f"  {case.name}: {check} fails at times without the layer")
            plain = replace(plain, failed=plain.failed | again.failed)
        return plain

    def judge(self, case: Case) -> Verdict:
        plain = case.run(Launch(self.folder / case.name / "plain"))
        if not plain.passed:
            return Verdict(case, plain)
        launch = self.layered(case, "patched", ["-p", self.patches])
        result = case.run(launch)
        plain = self.with_flaky_checks(case, plain, result, "patched")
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
        elif self.client.mended_defects:
            launch = self.layered(case, "mended-defects", self.client.mended_defects)
            result = case.run(launch)
            plain = self.with_flaky_checks(case, plain, result, "mended-defects")
            if faults := self.faults(plain, result, launch):
                verdict.faults = [
                    "with the defects and their mends:",
                    *faults,
                    f"see {launch.folder}",
                ]
        return verdict

    def judge_bug(self, bug: Bug) -> str | None:
        """What is wrong, unless the bug shows without its patches and goes with them."""
        folder = self.folder / "bugs" / bug.name
        defects = ["--defects", bug.defects] if bug.defects else []
        without = folder / "broken"
        broken = bug.run(
            Launch.with_layer(without, self.program, defects) if defects else Launch(without)
        )
        if broken is None or bug.is_right(broken):
            return f"{bug.name} does not show without {bug.patches} ({broken}): see {folder}"
        launch = Launch.with_layer(folder / "mended", self.program, [*defects, "-p", bug.patches])
        mended = bug.run(launch)
        if mended is None or not bug.is_right(mended) or launch.complaints():
            return f"{bug.name} is not mended by {bug.patches} ({mended}): see {folder}"
        if bug.is_diagnosed and not self.is_mended_by_diagnose(bug, folder):
            return f"{bug.name} is not mended by one run of diagnose: see {folder}"
        also = ", and with the fix from diagnose" if bug.is_diagnosed else ""
        print(f"  {bug.name}: {broken:g} becomes {mended:g} with {bug.patches}{also}")
        shutil.rmtree(folder)
        return None

    def is_mended_by_diagnose(self, bug: Bug, folder: Path) -> bool:
        fix = folder / "fix.toml"
        bug.run(Launch(folder / "diagnose", [str(self.program), "diagnose", "-o", str(fix), "--"]))
        if not fix.exists():
            return False
        value = bug.run(Launch.with_layer(folder / "fixed", self.program, ["--rules", str(fix)]))
        return value is not None and bug.is_right(value)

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
            if not verdict.changes:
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
