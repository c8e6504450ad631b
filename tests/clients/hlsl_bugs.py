"""Typical bugs of Direct3D games, each with the patch that mends it and the value that is right."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """The first components of the constant `u`, and what the shader should return for them."""

    u: tuple[float, ...]
    right: float

    def accepts(self, value: float) -> bool:
        # The tolerance is that of the polynomials which stand for acos and atan2.
        return math.isclose(value, self.right, rel_tol=2e-4, abs_tol=1e-3)


@dataclass(frozen=True)
class HlslBug:
    name: str
    versions: tuple[int, ...]  # Of Direct3D.
    body: str  # Of a function that returns a float, and may read `u` and the pixel's position `p`.
    patches: str
    wrong: Sample  # Shows the bug.
    sound: Sample  # Is right with no layer.
    defects: str = ""

    def is_diagnosed(self, version: int) -> bool:
        """The others are no fault of the shader's, or have no patch that mends their cause."""
        if (self.name, version) == ("bright-tanh", 9):
            # DXVK caps the exponential, so the wrong value is 0, and nothing is undefined.
            return False
        return not self.defects and self.name not in ("nan-in-target", "long-loop")


ONE_HALF = Sample((0.5,), 0.5)

BUGS = [
    HlslBug(
        "negative-pow",
        (11,),
        "return pow(1 - u.x, 2.5);",
        "safe-log",
        Sample((1.25,), 0.25**2.5),
        Sample((0.5,), 0.5**2.5),
    ),
    HlslBug(
        "zero-gloss",
        (11,),
        "return pow(saturate(u.x), u.y);",
        "safe-log",
        Sample((-0.5, 0), 1),
        Sample((0.5, 3), 0.125),
    ),
    HlslBug(
        "log-average",
        (11,),
        "return u.y * log(u.x) + u.z;",
        "safe-log",
        Sample((0, 0, 2), 2),
        Sample((8, 1, 2), math.log(8) + 2),
    ),
    HlslBug(
        "zero-normal",
        (11,),
        "return normalize(u.xyz).x;",
        "safe-sqrt",
        Sample((0,), 0),
        Sample((3, 4), 0.6),
    ),
    HlslBug(
        "zero-rsqrt",
        (11,),
        "return u.x * rsqrt(dot(u.xyz, u.xyz));",
        "safe-sqrt",
        Sample((0,), 0),
        Sample((3, 4), 0.6),
    ),
    HlslBug(
        "zero-length",
        (11,),
        "return u.x / length(u.xyz);",
        "finite-div",
        Sample((0,), 0),
        Sample((3, 4), 0.6),
    ),
    HlslBug(
        "rebuilt-normal",
        (11,),
        "return sqrt(1 - dot(u.xy, u.xy));",
        "safe-sqrt",
        Sample((1, 0.1), 0.1),
        Sample((0.6,), 0.8),
    ),
    HlslBug(
        "acos-past-one",
        (11,),
        "return acos(u.x);",
        "safe-sqrt",
        Sample((1.0000001,), 0),
        Sample((0.5,), math.acos(0.5)),
    ),
    HlslBug(
        "atan2-at-origin",
        (11,),
        "return atan2(u.y, u.x);",
        "finite-div",
        Sample((0, 0), 0),
        Sample((2, 1), math.atan2(1, 2)),
    ),
    HlslBug(
        "zero-weights",
        (11,),
        "return dot(u.xy, u.zw) / (u.z + u.w);",
        "finite-div",
        Sample((3, 5, 0, 0), 0),
        Sample((3, 5, 1, 1), 4),
    ),
    HlslBug(
        "negated-zero",
        (9,),
        "return u.x / -u.y + u.z;",
        "finite-div",
        Sample((0, 0, 2), 2),
        Sample((3, 2, 2), 0.5),
    ),
    HlslBug(
        "bright-tanh",
        (9, 11),
        "return tanh(u.x);",
        "finite-exp",
        Sample((200,), 1),
        Sample((0.5,), math.tanh(0.5)),
    ),
    HlslBug(
        "switched-off",
        (9, 11),
        "return u.x * u.y + u.z;",
        "legacy-mul",
        Sample((math.inf, 0, 2), 2),
        Sample((3, 4, 2), 14),
    ),
    HlslBug(
        "nan-in-target",
        (9, 11),
        "return u.x - u.y;",
        "nan-to-zero",
        Sample((math.inf, math.inf), 0),
        Sample((3, 1), 2),
    ),
    HlslBug(
        "huge-to-int",
        (11,),
        "return (int)u.x;",
        "saturate-convert",
        Sample((1e20,), 2**31 - 1),
        Sample((-2.5,), -2),
    ),
    HlslBug(
        "long-loop",
        (11,),
        "float n = 0; [loop] while (n < u.x) n += 1; return n;",
        "loop-limit:max=50",
        Sample((5000,), 50),
        Sample((5,), 5),
    ),
    HlslBug(
        "nan-guard",
        (11,),
        "return u.x != u.x ? 7 : u.x;",
        "isnan",
        Sample((math.nan,), 7),
        ONE_HALF,
        "folded-isnan",
    ),
    HlslBug(
        "unset-local",
        (11,),
        "float a[2]; a[(int)u.y] = u.x; return a[(int)u.z];",
        "zero-locals",
        Sample((4, 0, 1), 0),
        Sample((4, 1, 1), 4),
        "dirty-memory",
    ),
    HlslBug(
        "pixel-centre",
        (11,),
        "return p.x;",
        "fragcoord-half-pixel",
        ONE_HALF,
        ONE_HALF,
        "integer-fragcoord",
    ),
    HlslBug(
        "pixel-corner",
        (9,),
        "return p.x + u.x;",
        "fragcoord-half-pixel",
        ONE_HALF,
        ONE_HALF,
        "integer-fragcoord",
    ),
]
