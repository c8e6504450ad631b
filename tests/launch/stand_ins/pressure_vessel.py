"""Runs a command in a bubblewrap container with the layout of Steam's, pressure-vessel.

The system's /usr and /etc move to /run/host. The runtime in their place is the system's own,
without /usr/local and /etc/xdg. Only the home folder, /tmp and the paths in a few variables are
shared. The layers in the XDG folders are imported through rewritten manifests, and the originals
are hidden.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

OVERRIDES = "/overrides/share"
LAYERS = "vulkan/implicit_layer.d"


def listed(name: str, default: str = "") -> list[str]:
    return [item for item in os.environ.get(name, default).split(":") if item]


def is_replaced(path: Path) -> bool:
    return path.parts[1] in ("usr", "etc")


def import_layers(folders: list[Path]) -> list[str]:
    imported = Path(tempfile.mkdtemp())
    arguments = ["--ro-bind", str(imported), f"{OVERRIDES}/{LAYERS}"]
    for number, file in enumerate(file for folder in folders for file in sorted(folder.iterdir())):
        manifest = json.loads(file.read_text())
        if "/" not in manifest["layer"]["library_path"]:
            continue
        library = (file.parent / manifest["layer"]["library_path"]).resolve()
        if is_replaced(library):
            library = Path(f"/run/host{library}")
        else:
            arguments += ["--ro-bind-try", str(library), str(library)]
        manifest["layer"]["library_path"] = str(library)
        (imported / f"{number:02}.json").write_text(json.dumps(manifest))
    for folder in folders:
        if not is_replaced(folder):
            arguments += ["--tmpfs", str(folder)]
    return arguments


def main() -> None:
    home = os.environ["HOME"]
    arguments = ["bwrap", "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"]
    arguments += ["--ro-bind", "/usr", "/usr", "--tmpfs", "/usr/local"]
    arguments += ["--ro-bind", "/etc/ld.so.cache", "/etc/ld.so.cache"]
    for name in ("bin", "lib", "lib64"):
        arguments += ["--symlink", f"usr/{name}", f"/{name}"]
    for name in ("/usr", "/etc"):
        arguments += ["--ro-bind", name, f"/run/host{name}"]
    for path in ("/tmp", home, *listed("STEAM_COMPAT_MOUNTS")):
        arguments += ["--bind", path, path]
    for path in listed("PRESSURE_VESSEL_FILESYSTEMS_RW"):
        if is_replaced(Path(path)):
            sys.exit(f"{path} is reserved by the container")
        arguments += ["--bind-try", path, path]

    data = listed("XDG_DATA_DIRS", "/usr/local/share:/usr/share")
    folders = [Path(root, LAYERS) for root in (f"{home}/.local/share", *data)]
    arguments += import_layers([folder for folder in folders if folder.is_dir()])
    os.environ["XDG_DATA_DIRS"] = ":".join([OVERRIDES, *data])
    os.environ["VK_IMPLICIT_LAYER_PATH"] = f"{OVERRIDES}/{LAYERS}"
    os.environ.pop("VK_ADD_IMPLICIT_LAYER_PATH", None)
    os.execvp("bwrap", [*arguments, "--", *sys.argv[1:]])


if __name__ == "__main__":
    main()
