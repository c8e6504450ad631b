"""What a client is, and how two of its runs are compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from launch import Launch
from PIL import Image, ImageChops


class CannotRun(Exception):
    """A client is missing or broken, layer or no layer."""


@dataclass(frozen=True)
class Result:
    """The checks that a run passed, and its pictures, which bear the same names in every run."""

    passed: set[str] = field(default_factory=set)
    pictures: Sequence[Path] = ()
    # For a suite that names only the checks which fail: those, and how many others it ran.
    failed: Counter[str] = field(default_factory=Counter)
    unnamed_passes: int = 0


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[[Launch], Result]


@dataclass(frozen=True)
class Bug:
    """A run that gives a wrong value without `patches`, and the right one with them."""

    name: str
    run: Callable[[Launch], float | None]
    is_right: Callable[[float], bool]
    patches: str
    defects: str = ""
    # One run of `shadermend diagnose` writes a fix for it.
    is_diagnosed: bool = False


@dataclass(frozen=True)
class Client:
    cases: Sequence[Case]
    # Options of `shadermend run` that must make some case fail.
    sabotage: Sequence[str] = ("-p", "paint")
    # How far a channel of a pixel may move, out of 255.
    tolerance: int = 0
    # Options that simulate defects and mend them, which must change no result.
    mended_defects: Sequence[str] = ()
    bugs: Sequence[Bug] = ()


def pictured(pictures: Sequence[Path]) -> Result:
    return Result({path.name for path in pictures}, pictures)


def distance(first: Path, second: Path) -> int:
    """The largest difference in any channel of any pixel."""
    with Image.open(first) as one, Image.open(second) as other:
        if one.size != other.size:
            return 255
        return max(ImageChops.difference(one.convert("RGB"), other.convert("RGB")).tobytes())


def distances(plain: Result, layered: Result) -> dict[str, int]:
    references = {path.name: path for path in plain.pictures}
    return {
        path.name: distance(references[path.name], path)
        for path in layered.pictures
        if path.name in references
    }


def regressions(plain: Result, layered: Result, tolerance: int) -> list[str]:
    lost = [f"{name} passes only without the layer" for name in plain.passed - layered.passed]
    lost += [f"{name} fails more often with the layer" for name in layered.failed - plain.failed]
    moved = [
        f"{name} differs by {amount}, and {tolerance} is allowed"
        for name, amount in distances(plain, layered).items()
        if amount > tolerance
    ]
    return sorted(lost + moved)
