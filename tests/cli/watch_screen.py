"""Usage: watch_screen.py SCREEN COMMAND...

Runs the command until it has drawn something on Xvfb's SCREEN file, and says whether most of the
coloured pixels are orange.
"""

import struct
import subprocess
import sys
import time
from pathlib import Path


def warmth_of_coloured_pixels(screen: Path) -> list[int]:
    xwd = screen.read_bytes()
    header = struct.unpack_from(">25I", xwd)
    pixels = xwd[header[0] + 12 * header[19] :]  # After the header and the colour map.
    warmths = (red - blue for blue, red in zip(pixels[::64], pixels[2::64], strict=False))
    return [warmth for warmth in warmths if abs(warmth) > 10]


def watch(screen: Path, command: subprocess.Popen[bytes]) -> None:
    while command.poll() is None:
        warmths = warmth_of_coloured_pixels(screen)
        if len(warmths) > 200:
            is_orange = sum(warmth > 0 for warmth in warmths) > 0.9 * len(warmths)
            print("the picture is", "orange" if is_orange else "not orange")
            return
        time.sleep(0.1)


def main() -> None:
    with subprocess.Popen(sys.argv[2:]) as command:
        try:
            watch(Path(sys.argv[1]), command)
        finally:
            command.terminate()


if __name__ == "__main__":
    main()
