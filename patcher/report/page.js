// Text from the dump reaches the page only through textContent.
"use strict";
const ROWS_AT_A_TIME = 100;
const CONTEXT_LINES = 3;
const REMARK_CLASSES = { "@": "gap", "!": "finding" };

const byId = (id) => document.getElementById(id);
const data = (id) => JSON.parse(byId(id).textContent);
const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const patchName = (spelling) => spelling.split(":")[0];

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const { origins, shaders } = data("index");
for (const shader of shaders) {
  shader.patches = [...shader.applied, ...shader.declined].map(patchName);
  shader.results = shader.declined.length ? [shader.status, "declined"] : [shader.status];
  if (shader.findings) shader.results.push("findings");
  shader.words = [shader.hash, shader.fingerprint, shader.translatorName, shader.name,
    shader.entries, ...shader.stages, ...shader.results, ...shader.patches].join("\n").toLowerCase();
}

const columns = [
  ["Hash", (shader) => shader.hash],
  ["Stage", (shader) => shader.stages.join(", ")],
  ["Name", (shader) => shader.name],
  ["Entry points", (shader) => shader.entries],
  ["Bytes", (shader) => shader.bytes],
  ["Result", (shader) => shader.status],
  ["Patches", (shader) => shader.patches.join()],
];
let matching = [];
let chosen = null;

// The table

function rowOf(shader) {
  const row = element("tr");
  for (const [, value] of columns.slice(0, -1)) {
    const text = typeof value(shader) === "number" ? grouped(value(shader)) : value(shader);
    row.append(Object.assign(element("td", text), { title: text }));
  }
  const patches = element("td");
  if (shader.findings) {
    patches.append(element("span", counted(shader.findings, "finding"), "tag finding"));
  }
  for (const patch of shader.applied) patches.append(element("span", patch, "tag applied"));
  for (const patch of shader.declined) {
    patches.append(element("span", `${patch} declined`, "tag declined"));
  }
  row.append(patches);
  row.tabIndex = 0;
  row.onfocus = row.onclick = () => choose(shader);
  row.onkeydown = (event) => {
    const next = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (next) event.preventDefault();
    next?.focus();
  };
  return row;
}

function markChosen() {
  [...byId("rows").children].forEach((row, at) => {
    row.ariaCurrent = matching[at] === chosen ? "true" : null;
  });
}

function showMoreRows() {
  const shown = byId("rows").children.length;
  byId("rows").append(...matching.slice(shown, shown + ROWS_AT_A_TIME).map(rowOf));
  byId("more").hidden = shown + ROWS_AT_A_TIME >= matching.length;
  markChosen();
}

function filter() {
  const terms = byId("search").value.toLowerCase().split(/\s+/)
    .map((term) => term.replace(/^0x(?=[0-9a-f]+$)/, ""));
  const allows = (id, values) => !byId(id).value || values.includes(byId(id).value);
  matching = shaders.filter((shader) =>
    allows("stage", shader.stages) && allows("status", shader.results) &&
    allows("patch", shader.patches) && terms.every((term) => shader.words.includes(term)));
  const all = counted(shaders.length, "shader");
  const changed = matching.filter(({ status }) => status === "patched" || status === "replaced");
  byId("count").textContent =
    (matching.length === shaders.length ? all : `${grouped(matching.length)} of ${all}`) +
    `, ${grouped(changed.length)} changed`;
  byId("nothing").hidden = matching.length > 0;
  byId("detail").hidden = matching.length === 0;
  byId("rows").replaceChildren();
  byId("list").scrollTop = 0;
  showMoreRows();
  if (matching.length && !matching.includes(chosen)) choose(matching[0]);
}

function sortBy(heading, value) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of byId("columns").children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  shaders.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
  filter();
}

// One shader

function choose(shader) {
  if (shader === chosen) return;
  chosen = shader;
  markChosen();
  const { origin, error, findings, rule, variants } = data(`detail-${shader.hash}`);
  byId("title").textContent = shader.hash;
  const fingerprint = shader.fingerprint && `fingerprint ${shader.fingerprint}`;
  byId("about").textContent =
    [shader.name, fingerprint, origins.length > 1 && origin, error].filter(Boolean).join(" \u00b7 ");
  byId("findings").replaceChildren(...findings.map((text) => element("li", text)));
  byId("rule").textContent = rule;
  byId("copy").textContent = "Copy a rule for this shader";
  const menu = byId("variant");
  menu.replaceChildren(...variants.map(({ pipeline }) =>
    element("option", pipeline ? `In a pipeline with ${pipeline}` : "The module on its own")));
  menu.hidden = variants.length === 1 && !variants[0].pipeline;
  menu.selectedIndex = Math.max(0, variants.findIndex((variant) => variant.file));
  menu.onchange = byId("whole").onchange = () => showVariant(variants[menu.selectedIndex]);
  menu.onchange();
}

function showOutcomes({ replacement, outcomes }) {
  const items = replacement ? [element("li", `Replaced by ${replacement}`)] : [];
  const idle = [];
  for (const [patch, outcome, sites, reason] of outcomes) {
    if (outcome === "nothing to do" && !reason) {
      idle.push(patch);
      continue;
    }
    const item = element("li");
    const what = outcome === "applied" ? `applied at ${counted(sites, "site")}` : outcome;
    item.append(element("span", patch, `tag ${outcome}`), reason ? `${what}: ${reason}` : what);
    items.push(item);
  }
  if (idle.length) items.push(element("li", `Nothing to do: ${idle.join(", ")}`, "quiet"));
  byId("outcomes").replaceChildren(...items);
}

function folded(lines) {
  const isNearChange = (at) => lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
    .some((line) => line[0] !== " ");
  const kept = [];
  let hidden = 0;
  const closeGap = () => {
    if (hidden) kept.push(`@${counted(hidden, "unchanged line")}`);
    hidden = 0;
  };
  lines.forEach((line, at) => {
    if (!isNearChange(at)) return void ++hidden;
    closeGap();
    kept.push(line);
  });
  closeGap();
  return kept;
}

// Each line starts with its mark: " " in both, "-" before, "+" after, "@" a remark,
// "!" a finding on the line before.
function sideBySide(lines, cells) {
  let removed = [];
  let added = [];
  const cell = (text, kind) => (text === undefined ? element("div", "", "blank") : element("div", text, kind));
  const flush = () => {
    for (let at = 0; at < Math.max(removed.length, added.length); ++at) {
      cells.append(cell(removed[at], "removed"), cell(added[at], "added"));
    }
    [removed, added] = [[], []];
  };
  for (const line of lines) {
    const text = line.slice(1);
    if (line[0] === "-") removed.push(text);
    else if (line[0] === "+") added.push(text);
    else flush();
    if (line[0] in REMARK_CLASSES) cells.append(cell(text, REMARK_CLASSES[line[0]]));
    if (line[0] === " ") cells.append(cell(text), cell(text));
  }
  flush();
}

function showVariant(variant) {
  showOutcomes(variant);
  const lines = variant.code.split("\n").filter(Boolean);
  const cells = document.createDocumentFragment();
  if (variant.file) {
    sideBySide(byId("whole").checked ? lines : folded(lines), cells);
  } else {
    for (const line of lines) cells.append(element("div", line.slice(1), REMARK_CLASSES[line[0]]));
  }
  byId("before").textContent = variant.file ? "Before" : "Code, as the driver got it";
  byId("after").textContent = variant.renumbered ? "After, with ids renumbered to match" : "After";
  byId("after").parentNode.hidden = !variant.file;
  byId("code").className = variant.file ? "" : "single";
  byId("code").replaceChildren(cells);
  const first = byId("code").querySelector(".finding");
  byId("code").scrollTop = first ? first.offsetTop - byId("code").offsetTop - 100 : 0;
}

async function copyRule() {
  try {
    await navigator.clipboard.writeText(byId("rule").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(byId("rule"));
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  }
}

// Start

for (const [label, value] of columns) {
  const heading = element("th");
  heading.append(element("button", label));
  heading.onclick = () => sortBy(heading, value);
  byId("columns").append(heading);
}
for (const [id, key] of [["stage", "stages"], ["status", "results"], ["patch", "patches"]]) {
  const values = [...new Set(shaders.flatMap((shader) => shader[key]))].sort();
  byId(id).append(...values.map((value) => element("option", value)));
}
byId("origins").textContent = origins.slice(0, 3).join("; ") + (origins.length > 3 ? "; and more" : "");
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = showMoreRows;
byId("copy").onclick = copyRule;
new IntersectionObserver(([more]) => more.isIntersecting && showMoreRows(), { root: byId("list") })
  .observe(byId("more"));
// The most harmful findings come first, and then what was changed, or should have been.
const interest = (shader) => (shader.status !== "unchanged" || shader.declined.length ? 0 : 1);
shaders.sort((a, b) => a.rank - b.rank || interest(a) - interest(b));
filter();
