"""The clients that are one program each. Each function takes a folder for what it prepares."""

from __future__ import annotations

import re
import time
from pathlib import Path

from client import CannotRun, Case, Client, Result, pictured
from launch import PATIENCE_SECONDS, ZINK, Launch
from PIL import Image, ImageGrab
from prepare import need


def vkcube(folder: Path) -> Client:
    need("vkcube", "gfxrecon-replay")
    capture = folder / "capture" / "cube.gfxr"
    recording = {
        "VK_INSTANCE_LAYERS": "VK_LAYER_LUNARG_gfxreconstruct",
        "GFXRECON_CAPTURE_FILE": str(capture),
        "GFXRECON_CAPTURE_FILE_TIMESTAMP": "false",
    }
    if not Launch(capture.parent).run(["vkcube", "--c", "10"], recording):
        raise CannotRun(f"vkcube could not be captured: see {capture.parent}")

    def replay(launch: Launch) -> Result:
        if not launch.run(["gfxrecon-replay", "--screenshots", "1,5,10", str(capture)]):
            return Result()
        return pictured(sorted(launch.folder.glob("*.bmp")))

    return Client([Case("replay", replay)])


def is_blank(screen: Image.Image) -> bool:
    return screen.getcolors(1) is not None


def vkd3d(_folder: Path) -> Client:
    need("vkd3d-triangle")

    # The program never ends, so its picture is the screen once that has stopped changing.
    def photograph(launch: Launch) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_blank(previous := ImageGrab.grab(xdisplay="")):
            if time.monotonic() > deadline:
                raise CannotRun("an earlier window has not left the screen")
            time.sleep(0.5)
        with launch.start(["vkd3d-triangle"]) as process:
            while process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.5)
                screen = ImageGrab.grab(xdisplay="")
                if not is_blank(screen) and screen.tobytes() == previous.tobytes():
                    screen.save(launch.folder / "screen.png")
                    return pictured([launch.folder / "screen.png"])
                previous = screen
        return Result()

    return Client([Case("triangle", photograph)])


def ffmpeg(_folder: Path) -> Client:
    need("ffmpeg")
    scale = "libplacebo=w=640:h=480:format=yuv420p"
    command = ["ffmpeg", "-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk"]
    command += ["-f", "lavfi", "-i", "testsrc2=d=0.12"]
    command += ["-vf", f"format=yuv420p,hwupload,{scale},hwdownload,format=yuv420p"]
    # PGMYUV holds the three planes as they are; a conversion to RGB would magnify rounding.
    command += ["-c:v", "pgmyuv", "-f", "image2", "frame-%d.pgm"]

    def upscale(launch: Launch) -> Result:
        return pictured(sorted(launch.folder.glob("*.pgm"))) if launch.run(command) else Result()

    # precise-math and preserve-nan change how the driver rounds.
    return Client([Case("libplacebo", upscale)], tolerance=1)


def glmark2(_folder: Path) -> Client:
    need("glmark2")

    def validate(launch: Launch) -> Result:
        if not launch.run(["glmark2", "--validate", "--off-screen"], ZINK):
            return Result()
        return Result(set(re.findall(r"^(.*): Validation: Success", launch.output(), re.MULTILINE)))

    return Client([Case("validate", validate)])
