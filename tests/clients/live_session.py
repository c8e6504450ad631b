"""An application under `run --live`, and a player who looks at the screen and types commands."""

from __future__ import annotations

import itertools
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from launch import Launch
from PIL import Image, ImageGrab

# Of a change that has been confirmed, on a busy machine.
SECONDS_TO_SHOW = 120
# At most, in any of the clients.
FRAMES_UNDER_WAY = 8
# Paint can cover all that moves.
SECONDS_FOR_A_BLANK_SCREEN = 2

Picture = Image.Image


class Fault(Exception):
    """The product did not do what the manual says."""


def expect(is_so: object, what: str) -> None:
    if not is_so:
        raise Fault(f"expected {what}")


def wait_for(what: str, is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + SECONDS_TO_SHOW
    while not is_so():
        expect(time.monotonic() < deadline, what)
        time.sleep(0.05)


class Session(ExitStack):
    """Leaving it ends the application."""

    def __init__(
        self,
        program: Path,
        folder: Path,
        command: Sequence[str],
        variables: Mapping[str, str],
        window: tuple[int, int, int, int],
    ) -> None:
        super().__init__()
        self.program, self.folder, self.command, self.window = program, folder, command, window
        self.variables = variables
        # So that the commands cannot reach an application of the user's own.
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        self.steps = itertools.count(1)

    @contextmanager
    def step(self, arguments: Sequence[str], variables: Mapping[str, str]) -> Iterator[Any]:
        folder = self.folder / f"{next(self.steps):02}-{arguments[0]}"
        launch = Launch(folder, ["env", "-C", str(self.folder), str(self.program)])
        private = {"HOME": str(self.home), "TMPDIR": str(self.home), "FLATPAK_ID": ""}
        with launch.start(arguments, {**private, **variables}) as process:
            yield launch, process

    def start(self, *options: str) -> None:
        """Kills the application if it runs, and starts it."""
        self.close()
        wait_for("an empty screen", lambda: self.screen().getcolors(1))
        arguments = ["run", *options, "--validate", "--", *self.command]
        self.application, _ = self.enter_context(self.step(arguments, self.variables))
        self.see("the application", lambda screen: not screen.getcolors(1))

    def type(self, *arguments: str, editor: str = "") -> str:
        """What a command that must succeed prints."""
        with self.step(arguments, {"EDITOR": editor}) as (launch, process):
            wait_for(f"`{' '.join(arguments)}` to end", lambda: process.poll() is not None)
            expect(process.returncode == 0, f"`{' '.join(arguments)}` to succeed")
            return str(launch.output())

    def shaders(self, stage: str) -> list[dict[str, Any]]:
        listed = json.loads(self.type("live", "list", "--json"))
        return [shader for shader in listed if shader["stage"] == stage]

    def screen(self) -> Picture:
        return ImageGrab.grab(self.window, xdisplay="").convert("RGB")

    def see(self, what: str, shows: Callable[[Picture], object]) -> None:
        try:
            wait_for(f"to see {what}", lambda: shows(self.screen()))
        except Fault:
            self.screen().save(self.folder / "screen.png")
            raise

    def settled_screen(self) -> Picture:
        """A frame that was recorded after this call."""

        def frame() -> object:
            # A client with a still picture prints a line for each frame.
            return self.screen(), self.application.output().count("presented")

        for _ in range(FRAMES_UNDER_WAY):
            before, deadline = frame(), time.monotonic() + SECONDS_FOR_A_BLANK_SCREEN

            def has_gone_on(before: object = before, deadline: float = deadline) -> bool:
                is_blank = time.monotonic() > deadline and self.screen().getcolors(1)
                return bool(is_blank or frame() != before)

            wait_for("another frame", has_gone_on)
        return self.screen()

    def find(
        self, options: Sequence[str], judge: Callable[[Picture], str], restart_at: int = 0
    ) -> tuple[str, int]:
        """What `find --live` prints, and how many answers it takes."""
        with self.step(["find", "--live", *options], {}) as (launch, process):
            for answers in itertools.count():

                def asks(answers: int = answers) -> bool:
                    return bool(launch.output().count("[q]uit: ") > answers)

                wait_for("a question", lambda: process.poll() is not None or asks())
                if not asks():
                    break
                if answers + 1 == restart_at:
                    self.start("--live")
                    wait_for("the search to go on", lambda: "is back" in launch.output())
                self.type("answer", judge(self.settled_screen()))
            expect(process.wait() == 0, "the search to succeed")
            return launch.output(), answers
