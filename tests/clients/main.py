"""Runs real applications through the layer. scripts/clients starts it, and lists its options."""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from applications import ffmpeg, glmark2, vkcube, vkd3d
from client import CannotRun, Client
from comparison import Comparison, Verdict
from d3d12_suite import d3d12_suite
from dxvk import dxvk_d3d9, dxvk_d3d11
from dxvk_find import dxvk_find
from live import LIVE_CLIENTS, live_client
from piglit import GROUPS, piglit

APPLICATIONS = {
    "vkcube": vkcube,
    "vkd3d": vkd3d,
    "d3d12-suite": d3d12_suite,
    "dxvk-d3d9": dxvk_d3d9,
    "dxvk-d3d11": dxvk_d3d11,
    "ffmpeg": ffmpeg,
    "glmark2": glmark2,
}


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def sample(text: str) -> int | None:
    return None if text == "all" else count(text)


def read_arguments() -> argparse.Namespace:
    lavapipe = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    parser = argparse.ArgumentParser(prog="clients", usage="see scripts/clients --help")
    parser.add_argument("--built", type=Path, required=True)
    parser.add_argument("--sample", type=sample, default=30)
    parser.add_argument("--match", default="")
    parser.add_argument("--patches", default="neutral")
    parser.add_argument("--driver", type=Path, default=lavapipe)
    parser.add_argument("--jobs", type=count, default=os.cpu_count())
    parser.add_argument("clients", nargs="*")
    arguments = parser.parse_intermixed_args()
    known = [*APPLICATIONS, "dxvk-find", *LIVE_CLIENTS, *GROUPS]
    for name in arguments.clients:
        if name not in known:
            parser.error(f"unknown client '{name}'; there are {', '.join(known)}")
    if not arguments.driver.is_file():
        parser.error(f"there is no driver manifest {arguments.driver}")
    arguments.clients = arguments.clients or list(GROUPS if arguments.match else known)
    return arguments


def isolate(home: str, driver: Path) -> None:
    """The user's own rules, layers and caches would change the results."""
    for name in [name for name in os.environ if name.startswith(("SHADERMEND", "VK_"))]:
        del os.environ[name]
    for name in ("XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        os.environ[name] = home
    os.environ.update(
        VK_DRIVER_FILES=str(driver.resolve()), MESA_SHADER_CACHE_DISABLE="true", NODEVICE_SELECT="1"
    )


def summarize(comparison: Comparison, verdicts: list[Verdict]) -> list[str]:
    """Prints the client's figures, and returns why they prove nothing, if so."""
    passed = sum(len(verdict.plain.passed) for verdict in verdicts)
    if not passed:
        return [f"nothing passes even without the layer: see {comparison.folder}"]
    print(f"  {passed} pass without the layer, and {sum(v.kept for v in verdicts)} of them with it")
    if checks := sum(verdict.plain.unnamed_passes for verdict in verdicts):
        failed = sum(verdict.plain.failed.total() for verdict in verdicts)
        print(f"  in them, {checks} checks pass without the layer, and {failed} fail or skip")
    if left_out := sum(not verdict.plain.passed for verdict in verdicts):
        print(f"  {left_out} more skip or fail without the layer")
    if distances := [amount for verdict in verdicts for amount in verdict.distances]:
        allowed = comparison.client.tolerance
        print(f"  pictures differ by {max(distances)} of 255; {allowed} is allowed")

    changed = {shader for verdict in verdicts for shader in verdict.changes}
    valid = {shader for verdict in verdicts for shader in verdict.valid}
    patches = {patch for verdict in verdicts for patch in verdict.patches()}
    if not changed:
        return ["the log shows no changed shader"]
    print(f"  {len(changed)} shaders changed, {len(valid)} valid: {', '.join(sorted(patches))}")
    return [] if valid else ["no changed shader is valid, so validation proves nothing"]


def passes(comparison: Comparison, jobs: int, with_sabotage: bool) -> bool:
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(comparison.judge, comparison.client.cases))
        unmended = list(pool.map(comparison.judge_bug, comparison.client.bugs))
    faults = summarize(comparison, verdicts) if verdicts else []
    faults += [fault for fault in unmended if fault]
    faults += ["\n    ".join([v.case.name, *v.faults]) for v in verdicts if v.faults]
    if comparison.client.mended_defects and not faults:
        print("  simulated defects with their mends change no result")
    if with_sabotage and not faults:
        sabotage = " ".join(comparison.client.sabotage)
        if complaint := comparison.notices_sabotage(verdicts):
            print(f"  '{sabotage}' is noticed ({complaint})")
        else:
            faults.append(f"'{sabotage}' goes unnoticed: see {comparison.folder}")
    if not faults:
        comparison.tidy(verdicts)
    for fault in faults:
        print(f"  FAILED: {fault}")
    return not faults


def matching(client: Client, text: str) -> Client:
    cases = [case for case in client.cases if text in case.name]
    return replace(client, cases=cases, bugs=[bug for bug in client.bugs if text in bug.name])


def try_client(name: str, arguments: argparse.Namespace) -> bool | None:
    """Whether it passes; None if --match leaves it no test."""
    built = arguments.built.resolve()
    folder = built / "clients" / name
    shutil.rmtree(folder, ignore_errors=True)
    print(name, flush=True)
    try:
        if name == "dxvk-find":
            return dxvk_find(built / "bin/shadermend", folder, arguments.match)
        if name in LIVE_CLIENTS:
            return live_client(name, built / "bin/shadermend", folder)
        if name in GROUPS:
            client = piglit(name, arguments.sample, arguments.match)
        else:
            client = matching(APPLICATIONS[name](folder), arguments.match)
        if not client.cases and not client.bugs:
            print("  no test matches")
            return None
        comparison = Comparison(client, built / "bin/shadermend", arguments.patches, folder)
        # A handful of tests may have none that the sabotage touches.
        return passes(comparison, arguments.jobs, with_sabotage=not arguments.match)
    except CannotRun as error:
        print(f"  FAILED: {error}")
        return False


def main() -> int:
    arguments = read_arguments()
    with tempfile.TemporaryDirectory() as home:
        isolate(home, arguments.driver)
        outcomes = {name: try_client(name, arguments) for name in arguments.clients}
    if failed := [name for name, outcome in outcomes.items() if outcome is False]:
        print(f"Failed: {', '.join(failed)}")
        return 1
    if not any(outcomes.values()):
        print("Nothing ran.")
        return 1
    print(f"Every client passes with '{arguments.patches}'.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
