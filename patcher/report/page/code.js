
// A pane of code. Each line starts with its mark: " " in both, "-" before, "+" after, "@" a remark,
// "!" a finding on the line before.

const CONTEXT_LINES = 3;
const LONGEST_CONTEXT = 400;  // An OpSource can hold a whole file.
const LINES_IN_A_BLOCK = 200;
const MARKS = { " ": "same", "-": "removed", "+": "added", "@": "remark", "!": "finding" };

// Lines of one kind in a row. If `folds`, those far from every change are of the kind "folded".
function runsOf(text, folds) {
  const lines = text.split("\n").slice(0, -1);
  const isChange = (line) => line[0] === "-" || line[0] === "+" || line[0] === "!";
  const isContext = (at) => lines[at].length <= LONGEST_CONTEXT &&
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(isChange);
  const hasFolds = folds && lines.some(isChange);
  const runs = [];
  lines.forEach((line, at) => {
    const kind = hasFolds && line[0] === " " && !isContext(at) ? "folded" : MARKS[line[0]];
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
    runs.at(-1).lines.push(line);
  });
  // A gap would take as much room as one short line.
  for (const run of runs) {
    const isShort = run.lines.length === 1 && run.lines[0].length <= LONGEST_CONTEXT;
    if (run.kind === "folded" && isShort) run.kind = "same";
  }
  return runs;
}

// The browser lays out only the blocks that are in view, so a shader of any size is shown whole.
function blocksOf(sides) {
  const blocks = document.createDocumentFragment();
  const length = Math.max(...sides.map(({ lines }) => lines.length));
  for (let at = 0; at < length; at += LINES_IN_A_BLOCK) {
    const block = element("div", "", "block");
    block.style.setProperty("--lines", Math.min(length - at, LINES_IN_A_BLOCK));
    for (const { kind, lines } of sides) {
      const own = lines.slice(at, at + LINES_IN_A_BLOCK)
        .map((line) => (kind === "remark" || kind === "finding" ? line.slice(1) : line));
      block.append(element("div", own.map((line) => `${line}\n`).join(""), own.length ? kind : "blank"));
    }
    blocks.append(block);
  }
  return blocks;
}

// The runs that stand side by side in each row.
function* rowsOfRuns(runs, isSplit) {
  const blank = { kind: "blank", lines: [] };
  for (let at = 0; at < runs.length; ++at) {
    const run = runs[at];
    if (!isSplit || run.kind === "remark" || run.kind === "finding") yield [run];
    else if (run.kind === "removed") yield [run, runs[at + 1]?.kind === "added" ? runs[++at] : blank];
    else yield [run.kind === "added" ? blank : run, run];
  }
}

function gapFor(sides) {
  const gap = element("div", counted(sides[0].lines.length, "unchanged line"), "gap");
  gap.title = "Show these lines";
  gap.onclick = () => gap.replaceWith(blocksOf(sides));
  return gap;
}

// A block's height is a guess until it is laid out, and those above must not push this one away.
function scrollToBlock(pane, block) {
  let lines = 0;
  for (let above = block; above && lines < 2 * LINES_IN_A_BLOCK; above = above.previousSibling) {
    above.style.contentVisibility = "visible";
    lines += Number(above.style.getPropertyValue("--lines"));
  }
  pane.scrollTop = block.offsetTop - pane.clientHeight / 3;
}

function showCode(pane, runs, { isSplit, isWhole }) {
  pane.replaceChildren();
  for (const sides of rowsOfRuns(runs, isSplit)) {
    pane.append(sides[0].kind === "folded" && !isWhole ? gapFor(sides) : blocksOf(sides));
  }
  pane.scrollTop = 0;
  const first = pane.querySelector(".finding") ?? (isWhole && pane.querySelector(".removed, .added"));
  if (first) scrollToBlock(pane, first.parentNode);
}
