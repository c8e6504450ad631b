"""Adds up the tallies in a folder, and says in a few lines why cases were skipped.

Each tally has a line of counts, and then a line "COUNT skipped: REASON" for each reason.
"""

import re
import sys
from collections import Counter
from pathlib import Path

# The first pattern that a reason matches gives its line. A group names something in that line.
KINDS = [
    ("stack 'current' is not", "need the current lavapipe: install micromamba, and run this again"),
    ("stack '(.*)' is not installed", "need the stack {}: run scripts/setup test browser"),
    ("32-bit layer is not built", "need the 32-bit layer: run scripts/test --32-bit"),
    ("no corpus", "need real shaders: name a folder of them in SHADERMEND_TEST_CORPUS"),
    ("(\\S+) is not installed", "need a program: install {}"),
    ("the (?:device|driver) lacks", "need a feature that the driver of their stack lacks"),
    ("^only the ", "run on one stack only"),
    ("", "have other reasons"),
]


def main() -> None:
    folder = Path(sys.argv[1])
    totals = [0, 0, 0]
    skips: Counter[str] = Counter()
    names: dict[str, set[str]] = {text: set() for _, text in KINDS}
    details = []
    for tally in sorted(folder.glob("*")):
        counts, *reasons = tally.read_text().splitlines()
        totals = [total + int(count) for total, count in zip(totals, counts.split(), strict=True)]
        for line in reasons:
            details.append(f"{tally.name}: {line}\n")
            count, reason = line.split(" skipped: ", 1)
            for pattern, text in KINDS:
                if found := re.search(pattern, reason):
                    skips[text] += int(count)
                    names[text].update(found.groups())
                    break

    print("Test cases: {} passed, {} failed, {} skipped".format(*totals))
    for text, count in skips.most_common():
        print(f"{count:7} {text.format(', '.join(sorted(names[text])))}")
    if details:
        listing = folder.with_name("skipped.txt")
        listing.write_text("".join(details))
        print(f"Each reason is in {listing}")


if __name__ == "__main__":
    main()
