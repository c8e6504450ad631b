"""The live commands on real applications, judged by what is on the screen."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from launch import ZINK
from live_session import Fault, Picture, Session, expect
from prepare import HERE, need
from wine import build_program, wine_variables

BLACK = (0, 0, 0)
GREEN = (0, 255, 0)
MAGENTA = (255, 0, 255)
# Gives the first colour output a last value, in main(), which is the last function.
MAKE_IT_GREEN = r"sed -i -z -E 's/(\) out vec4 (\w+);.*)\}\s*$/\1\2 = vec4(0, 1, 0, 1);\n}\n/'"
MOST_ANSWERS_FOR_A_PATCH = 7


def count(screen: Picture, color: tuple[int, int, int]) -> int:
    return sum(number for number, each in screen.getcolors(1 << 24) if each == color)


def painted_at(point: tuple[int, int]) -> Callable[[Picture], str]:
    def judge(screen: Picture) -> str:
        if screen.getcolors(1):
            return "skip"
        return "yes" if screen.getpixel(point) == MAGENTA else "no"

    return judge


def found_shader(output: str) -> str:
    return str(re.findall(r"^Shader (\w+)", output, re.MULTILINE)[0])


def on_vkcube(program: Path, folder: Path) -> None:
    """It records its command buffers once."""
    need("vkcube")
    centre = (128, 128)
    command = ["vkcube", "--width", "256", "--height", "256"]
    with Session(program, folder, command, {}, (100, 100, 356, 356)) as cube:
        cube.start("--live")
        output, answers = cube.find(["--paint"], painted_at(centre))
        shader = found_shader(output)
        expect([shader] == [each["hash"] for each in cube.shaders("fragment")], "its one shader")
        print(f"  find --live --paint names the cube's shader in {answers} answer")
        cube.see("no paint", lambda screen: not count(screen, MAGENTA))
        expect("wait" not in cube.type("live", "patch", shader, "paint"), "paint not to wait")
        cube.see("a magenta cube", lambda screen: screen.getpixel(centre) == MAGENTA)
        cube.type("live", "patch", shader, "hide")
        cube.see("no cube", lambda screen: screen.getcolors(1))
        cube.type("live", "clear")
        cube.see("the cube", lambda screen: not screen.getcolors(64))
        edit = cube.type("live", "edit", shader, editor=MAKE_IT_GREEN)
        expect("record its commands again" in edit, "the edit to say that it waits")
        print("  paint, hide and clear show; an edit says that it waits")


def on_zink(program: Path, folder: Path) -> None:
    """A jellyfish in front of a gradient."""
    need("glmark2")
    corner = (2, 2)
    command = ["glmark2", "--size", "256x256", "--run-forever", "-b", "jellyfish:duration=3600"]
    with Session(program, folder, command, ZINK, (0, 0, 256, 256)) as sea:
        sea.start("--live")
        output, answers = sea.find(["--paint"], painted_at(corner))
        water = found_shader(output)
        print(f"  find --live --paint names the background's shader in {answers} answers")
        sea.type("live", "edit", water[:8], editor=MAKE_IT_GREEN)
        sea.see("green water", lambda screen: screen.getpixel(corner) == GREEN)
        expect(not sea.settled_screen().getcolors(64), "the jellyfish to stay")
        for shader in sea.shaders("fragment"):
            if shader["hash"] != water:
                sea.type("live", "patch", shader["hash"], "hide")
        sea.see("only green", lambda screen: screen.getcolors(1) == [(256 * 256, GREEN)])
        sea.type("live", "clear")
        sea.see("the original", lambda screen: not count(screen, GREEN))
        sea.type("live", "edit", water, editor=MAKE_IT_GREEN)
        sea.type("live", "save", "-o", "fix/fix.toml")
        sea.start("--rules", "fix/fix.toml")
        sea.see("the saved edit", lambda screen: screen.getpixel(corner) == GREEN)
        print("  edit, hide and clear show; the saved edit works without --live")


def on_dxvk(program: Path, folder: Path) -> None:
    """A ball with a black spot, in front of the sky."""
    variables = wine_variables(folder.parent.with_name("wine"))
    command = ["wine", str(build_program(HERE / "direct3d/game.c", folder / "game")), "1000000"]
    ball, sky = (40, 40), (2, 2)
    with Session(program, folder, command, variables, (0, 0, 128, 128)) as game:
        game.start("--live")
        game.see("the bug", lambda screen: 0 < count(screen, BLACK) < 1000)
        output, answers = game.find(["--paint"], painted_at(ball))
        shader = found_shader(output)
        print(f"  find --live --paint names the ball's shader in {answers} answers")

        def judge(screen: Picture) -> str:
            return "no" if count(screen, BLACK) else "yes"

        output, answers = game.find(["--shader", shader, "-o", "-"], judge)
        expect("Found: safe-log on 1 shader" in output, "the search to find safe-log")
        expect(answers <= MOST_ANSWERS_FOR_A_PATCH, f"{MOST_ANSWERS_FOR_A_PATCH} answers at most")
        print(f"  find --live --shader finds its patch in {answers} more")
        output, answers = game.find(["-o", "found.toml"], judge, restart_at=2)
        expect("Found: safe-log on 1 shader" in output, "the search to find safe-log")
        expect("contradicts" not in output, "the screen to show each trial")
        expect(found_shader(output) == shader, "both searches to name one shader")
        print(f"  find --live finds both in {answers} answers, though the game is killed meanwhile")

        game.see("the bug again", lambda screen: count(screen, BLACK))
        names = {each["hash"]: each["name"] for each in game.shaders("fragment")}
        game.type("live", "patch", names.pop(shader), "safe-log")
        game.see("a whole ball", lambda screen: not count(screen, BLACK))
        (other,) = (each for each, name in names.items() if name.startswith("FS_"))
        game.type("live", "edit", other, editor=MAKE_IT_GREEN)
        game.see("a green sky", lambda screen: screen.getpixel(sky) == GREEN)
        shown = game.settled_screen()
        game.type("live", "save", "-o", "fix/fix.toml")
        game.start("--rules", "fix/fix.toml")
        game.see("the same picture from the saved fix", lambda screen: screen == shown)
        game.start("--rules", "found.toml")
        expect(not count(game.settled_screen(), BLACK), "the search's fix to work")
        print("  patch and edit show; both saved fixes work without --live")


LIVE_CLIENTS = {"live-vkcube": on_vkcube, "live-zink": on_zink, "live-dxvk": on_dxvk}


def live_client(name: str, program: Path, folder: Path) -> bool:
    try:
        LIVE_CLIENTS[name](program, folder / "session")
    except Fault as fault:
        print(f"  FAILED: {fault}: see {folder}")
        return False
    return True
