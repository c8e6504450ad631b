"""Starts a client's programs, with or without the layer, and reads what the layer left."""

from __future__ import annotations

import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Only a hang should reach this, even on a busy machine.
PATIENCE_SECONDS = 900

ZINK = {
    "MESA_LOADER_DRIVER_OVERRIDE": "zink",
    "GALLIUM_DRIVER": "zink",
    "LIBGL_ALWAYS_SOFTWARE": "1",
}


@dataclass(frozen=True)
class Launch:
    """One run of a case, in a folder of its own."""

    folder: Path
    launcher: Sequence[str] = ()

    @classmethod
    def with_layer(cls, folder: Path, program: Path, options: Sequence[str]) -> Launch:
        evidence = ["--validate", "--log", "info", "--log-file", "layer.log", "--dump", "shaders"]
        return cls(folder, [str(program), "run", *options, *evidence, "--"])

    @contextmanager
    def start(
        self, command: Sequence[str], variables: Mapping[str, str] | None = None
    ) -> Iterator[subprocess.Popen[bytes]]:
        settings = [f"{name}={value}" for name, value in (variables or {}).items()]
        whole = ["env", *settings, *self.launcher, *command]
        self.folder.mkdir(parents=True)
        (self.folder / "command.txt").write_text(shlex.join(whole) + "\n")
        with (self.folder / "output.txt").open("wb") as output:
            process = subprocess.Popen(
                whole, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            try:
                yield process
            finally:
                process.kill()
                process.wait()

    def run(self, command: Sequence[str], variables: Mapping[str, str] | None = None) -> bool:
        """Whether the command ended in time, with status 0."""
        with self.start(command, variables) as process:
            try:
                return process.wait(PATIENCE_SECONDS) == 0
            except subprocess.TimeoutExpired:
                return False

    def output(self) -> str:
        return (self.folder / "output.txt").read_text(errors="replace")

    def log(self) -> str:
        path = self.folder / "layer.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def changes(self) -> dict[str, set[str]]:
        """The patches of each changed shader, by hash. A killed client logs no summary."""
        found: dict[str, set[str]] = {}
        for shader, text in re.findall(r"^shadermend: shader (\w+)(.*)", self.log(), re.MULTILINE):
            for patch in re.findall(r"([\w-]+) \(\d+ sites?[):]", text):
                found.setdefault(shader, set()).add(patch)
        return found

    def complaints(self) -> list[str]:
        """The layer's warnings, such as that of invalid output. A patch may decline."""
        warnings = re.findall(r"^shadermend: warning: (.*)", self.log(), re.MULTILINE)
        expected = (" declined: ", "simulated defects are on")
        return [text for text in warnings if not any(part in text for part in expected)]

    def valid_shaders(self) -> set[str]:
        """The layer is silent about output whose input was invalid too, so ask spirv-val."""
        validator = ["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout"]
        verdicts: dict[str, bool] = {}
        for path in self.folder.glob("shaders/*.patched*.spv"):
            shader = path.name.partition(".")[0]
            valid = subprocess.run([*validator, path], capture_output=True).returncode == 0
            verdicts[shader] = valid and verdicts.get(shader, True)
        return {shader for shader, valid in verdicts.items() if valid}
