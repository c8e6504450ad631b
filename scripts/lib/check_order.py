"""Fails if two arguments of one call both write SPIR-V.

Compilers evaluate arguments in different orders, so GCC's and Clang's builds would give different
bytes. This reads only the text: it knows a writer by the builder that it is given, or by its name.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

DECLARES = (
    r"uint|real|bits|boolean|null|composite|vector|pointer|add_variable|fresh_id|glsl_set"
    r"|(?:void|bool|uint|int|float|integer)_type"
)
WRITER = (
    r"\b(?:b_?|builder\(\)|builder|at_site|here)\.(?!module\b)\w+(?=\()"
    rf"|\bmodule(?:_|\(\))?\.(?:{DECLARES}|type|constant)(?=\()"
    r"|\.(?:with_scalar|as_unsigned|as_signed|as_bool)(?=\()"
    r"|\bBuilder::\w+(?=\()"
    r"|\w+(?=\(\s*b_?[,)])"
)
SKIPPED = r"""//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
TOKEN = re.compile(rf"{SKIPPED}|(?P<writer>{WRITER})|(?P<mark>[(){{}},])")
LAMBDA_HEAD = re.compile(r"\[[&=]?\w*\](?:\s*\([^{}]*\))?(?:\s*->\s*[\w:<>]+)?\s*$")


@dataclass
class Bracket:
    """An open bracket. Only round ones leave the order open."""

    is_call: bool
    is_lambda: bool = False
    writers: int = 0
    argument_writes: bool = False


def unordered_calls(text: str) -> list[int]:
    """The line on which each such call ends."""
    lines: list[int] = []
    stack = [Bracket(is_call=False)]
    for token in TOKEN.finditer(text):
        top = stack[-1]
        mark = token["mark"]
        if token["writer"]:
            top.argument_writes = True
        elif mark in ("(", "{"):
            before = text[max(0, token.start() - 200) : token.start()]
            stack.append(Bracket(mark == "(", mark == "{" and bool(LAMBDA_HEAD.search(before))))
        elif mark:
            top.writers += top.argument_writes
            top.argument_writes = False
            if mark == "," or len(stack) == 1:
                continue
            stack.pop()
            if top.is_call and top.writers > 1:
                lines.append(text.count("\n", 0, token.start()) + 1)
            stack[-1].argument_writes |= top.writers > 0 and not top.is_lambda
    return lines


def main() -> int:
    faults = [
        f"{path.relative_to(ROOT)}:{line}: two arguments write code; give one a name first"
        for path in sorted((ROOT / "patcher").rglob("*.[ch]pp"))
        if re.search(r"\b(Builder|Module)\b", text := path.read_text())
        for line in unordered_calls(text)
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
