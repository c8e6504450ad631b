"""Piglit's shader tests, which reach Vulkan through zink."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from client import CannotRun, Case, Client, Result
from launch import ZINK, Launch


@cache
def home() -> Path:
    for folder in Path("/usr/lib").glob("*/piglit"):
        return folder
    raise CannotRun("piglit is not installed: run scripts/setup clients")


@cache
def all_tests() -> list[str]:
    return sorted(str(path.relative_to(home())) for path in home().rglob("*.shader_test"))


def written_with(word: str, test: str) -> bool:
    """Whether a hand-written test has the word, and gets as far as running a shader."""
    if not test.startswith("tests/"):
        return False
    text = (home() / test).read_text(errors="replace")
    return word in text and "probe" in text


def is_builtin(test: str, operator: bool) -> bool:
    return "/built-in-functions/" in test and ("-op-" in test) == operator


@dataclass(frozen=True)
class Group:
    has: Callable[[str], bool]
    sabotage: Sequence[str] = Client.sabotage


GROUPS = {
    "piglit-fragcoord": Group(
        partial(written_with, "gl_FragCoord"), ("-p", "fragcoord-half-pixel:offset=101")
    ),
    "piglit-functions": Group(partial(is_builtin, operator=False)),
    "piglit-operators": Group(partial(is_builtin, operator=True)),
    "piglit-compute": Group(
        partial(written_with, "[compute shader]"), ("--defects", "no-derived-builtins")
    ),
    "piglit-loops": Group(lambda test: "loop" in test and written_with("[test]", test)),
}


def spread(tests: list[str], count: int | None) -> list[str]:
    if count is None or count >= len(tests):
        return tests
    return [tests[index * len(tests) // count] for index in range(count)]


def run_test(test: str, launch: Launch) -> Result:
    command = [str(home() / "bin/shader_runner"), str(home() / test), "-auto", "-fbo"]
    ended = launch.run(command, {**ZINK, "PIGLIT_PLATFORM": "glx"})
    # A skipped test also has status 0.
    passed = ended and 'PIGLIT: {"result": "pass" }' in launch.output()
    return Result({"the test"}) if passed else Result()


def case_for(test: str) -> Case:
    name = test.removesuffix(".shader_test")
    return Case(name, partial(run_test, test))


def piglit(name: str, count: int | None, match: str) -> Client:
    group = GROUPS[name]
    tests = spread([test for test in all_tests() if match in test and group.has(test)], count)
    return Client([case_for(test) for test in tests], group.sabotage)
