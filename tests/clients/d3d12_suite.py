"""vkd3d's own tests of Direct3D 12, built from the distribution's source package."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial
from pathlib import Path

from client import Case, Client, Result
from launch import Launch
from prepare import need, run_step, unpacked

MENDS = {
    "dirty-memory": "zero-locals,zero-shared",
    "folded-isnan": "isnan",
    "integer-fragcoord": "fragcoord-half-pixel",
    "no-array-length": "array-length",
    "no-derived-builtins": "compute-builtins",
    "no-mul-high": "mul-extended",
    "no-num-workgroups": "num-workgroups",
}

# A check is named by its line and context. "Todo" and "Bug" are failures that the suite expects.
FAILURE = re.compile(r"^(d3d12:\d+.*?): (?:Test failed|Test skipped|Todo|Bug): ", re.MULTILINE)
SUMMARY = re.compile(
    r"^d3d12: (\d+) tests executed \((\d+) failures, \d+ skipped, (\d+) todo", re.MULTILINE
)


def run_tests(program: Path, name: str, launch: Launch) -> Result:
    # Lavapipe 22.3 reads uninitialised memory in test_line_tessellation; this makes it repeatable.
    launch.run([str(program)], {"VKD3D_TEST_FILTER": name, "MALLOC_PERTURB_": "255"})
    output = launch.output()
    summary = SUMMARY.search(output)
    # Debian turns off a test that crashes lavapipe, by setting its count of failures to -1.
    if not summary or int(summary[2]) > int(summary[1]):
        return Result()
    executed, failures, todo = map(int, summary.groups())
    failed = Counter(FAILURE.findall(output))
    return Result({name}, failed=failed, unnamed_passes=executed - failures - todo)


def d3d12_suite(folder: Path) -> Client:
    need("gcc", purpose="d3d12-suite")
    source = unpacked("vkd3d/source/tests/d3d12.c", "d3d12-suite")
    # All that the tests need of vkd3d's configure step.
    folder.mkdir(parents=True)
    (folder / "config.h").write_text(
        "#define HAVE_SYNC_ADD_AND_FETCH 1\n#define HAVE_SYNC_SUB_AND_FETCH 1\n"
    )
    includes = [f"-I{folder}", "-I/usr/include/vkd3d", f"-I{source.parents[1]}/include/private"]
    libraries = ["-lvkd3d-utils", "-lvkd3d", "-lvulkan", "-lpthread", "-lm"]
    run_step(
        folder / "build",
        ["gcc", "-w", "-D_GNU_SOURCE", *includes, str(source), "-o", "d3d12", *libraries],
    )

    # The filter also picks each test whose name starts with the one given.
    tests = re.findall(r"run_test\((\w+)\)", source.read_text(errors="replace"))
    names = [test for test in tests if sum(test.startswith(other) for other in tests) == 1]
    defects = ["--defects", ",".join(MENDS)]
    return Client(
        [Case(name, partial(run_tests, folder / "build/d3d12", name)) for name in names],
        sabotage=defects,
        mended_defects=[*defects, "-p", ",".join(MENDS.values())],
    )
