"""A Wine prefix of the tests' own, and Windows programs that reach Vulkan through DXVK."""

from __future__ import annotations

import atexit
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from prepare import need, run_step, unpacked

DXVK_LIBRARIES = ("d3d9", "d3d11", "dxgi")
# Without these a new prefix asks to download things, and a crash waits for a debugger's window.
UNWANTED = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe"


@cache
def wine_variables(folder: Path) -> Mapping[str, str]:
    """The environment for a prefix in `folder`, whose server stays up until the tests end."""
    need("wine", "wineserver", purpose="direct3d")
    variables = {
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": f"{UNWANTED}=;{','.join(DXVK_LIBRARIES)}=n",
        "DXVK_LOG_PATH": "none",
        "DXVK_STATE_CACHE": "0",
    }
    steps = folder / "steps"
    shutil.rmtree(steps, ignore_errors=True)
    (folder / "prefix").mkdir(parents=True, exist_ok=True)
    atexit.register(subprocess.run, ["wineserver", "--kill"], env={**os.environ, **variables})
    # Xvfb reports a refresh rate of 0 through these, and DXVK divides by it.
    for name in ("UseXRandR", "UseXVidMode"):
        setting = [r"HKCU\Software\Wine\X11 Driver", "/v", name, "/d", "N", "/f"]
        run_step(steps / name, ["wine", "reg", "add", *setting], variables)
    # A new prefix has read the display's modes already, and reads them again only after a restart.
    run_step(steps / "restart", ["wineserver", "--wait"], variables)
    run_step(steps / "server", ["wineserver", "--persistent"], variables)
    return variables


def build_program(source: Path, folder: Path, flags: Sequence[str] = ()) -> Path:
    """Compiles a C file into a new folder, and puts DXVK beside it."""
    compiler = "x86_64-w64-mingw32-gcc"
    need(compiler, purpose="direct3d")
    program = folder / f"{source.stem}.exe"
    libraries = ["-ld3d9", "-ld3d11", "-ld3dcompiler_47", "-ldxguid"]
    run_step(folder, [compiler, "-O1", *flags, str(source), "-o", str(program), *libraries])
    for name in DXVK_LIBRARIES:
        (folder / f"{name}.dll").symlink_to(unpacked(f"dxvk/**/wine64/{name}.dll.so", "direct3d"))
    return program
