"""Finds and builds what a client needs before it can run."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from client import CannotRun
from launch import Launch

HERE = Path(__file__).resolve().parent


def need(*programs: str, purpose: str = "clients") -> None:
    for program in programs:
        if not shutil.which(program):
            raise CannotRun(f"{program} is not installed: run scripts/setup {purpose}")


def unpacked(pattern: str, purpose: str) -> Path:
    """A file that scripts/setup has put in .deps/."""
    for path in (HERE.parents[1] / ".deps").glob(pattern):
        return path
    raise CannotRun(f"there is no .deps/{pattern}: run scripts/setup {purpose}")


def run_step(
    folder: Path, command: Sequence[str], variables: Mapping[str, str] | None = None
) -> None:
    """Runs a command that must succeed, in a new folder."""
    if not Launch(folder).run(command, variables):
        raise CannotRun(f"{command[0]} failed: see {folder}")
