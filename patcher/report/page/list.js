
// The list. Only rows around the open shader are built, and more as the user scrolls.

const ROWS_AT_A_TIME = 50;
const ROWS_IN_A_PAGE = 10;

const columns = [
  { key: "hash", label: "Hash", value: (shader) => shader.hash },
  { key: "stage", label: "Stage", value: (shader) => shader.kind.stages.join(", ") },
  { key: "name", label: "Name", value: (shader) => shader.name },
  { key: "entries", label: "Entry points", value: (shader) => shader.kind.entries },
  { key: "bytes", label: "Bytes", value: (shader) => shader.bytes },
  { key: "result", label: "Result", value: (shader) => shader.kind.results[0] },
  { key: "patches", label: "Patches", value: (shader) => shader.kind.patches.join(), tags: tagsOf },
].filter(({ value, tags }) => tags || shaders.some(value));

let listed = [];
let firstBuilt = 0;

function tagsOf({ kind }) {
  return [
    kind.suspect && element("span", "suspect", "tag finding"),
    kind.findings && element("span", counted(kind.findings, "finding"), "tag finding"),
    ...kind.declined.map((patch) => element("span", `${patch} declined`, "tag declined")),
    ...kind.applied.map((patch) => element("span", patch, "tag applied")),
  ].filter(Boolean);
}

function markRow(row, shader) {
  Object.assign(row, { tabIndex: -1, ariaCurrent: shader.hash === state.shader ? "true" : null });
}

function rowOf(shader) {
  const row = element("tr");
  for (const { key, value, tags } of columns) {
    const cell = element("td", "", key);
    if (tags) cell.append(...tags(shader));
    else cell.title = cell.textContent = key === "bytes" ? grouped(shader.bytes) : value(shader);
    row.append(cell);
  }
  row.onclick = () => openRow(placeOf(row));
  markRow(row, shader);
  return row;
}

const rowsBetween = (first, end) => listed.slice(first, end).map(rowOf);
const placeOf = (row) => firstBuilt + row.sectionRowIndex;
const openPlace = () => listed.findIndex((shader) => shader.hash === state.shader);

function buildRowsInView() {
  const list = byId("list");
  const end = firstBuilt + byId("rows").children.length;
  if (list.scrollHeight - list.scrollTop < 3 * list.clientHeight) {
    byId("rows").append(...rowsBetween(end, end + ROWS_AT_A_TIME));
  }
  if (list.scrollTop < list.clientHeight && firstBuilt > 0) {
    const first = Math.max(0, firstBuilt - ROWS_AT_A_TIME);
    const fromEnd = list.scrollHeight - list.scrollTop;
    byId("rows").prepend(...rowsBetween(first, firstBuilt));
    list.scrollTop = list.scrollHeight - fromEnd;
    firstBuilt = first;
  }
}

// `sort` is a column's key, after "-" for the other way round.
function sorted(matches, sort) {
  const column = columns.find(({ key }) => key === sort.replace(/^-/, ""));
  const sign = sort.startsWith("-") ? -1 : 1;
  if (!column) return matches;
  return matches.map((shader) => [column.value(shader), shader])
    .sort(([a], [b]) => sign * ((a > b) - (a < b))).map(([, shader]) => shader);
}

function setList(matches) {
  listed = sorted(matches, state.sort);
  columns.forEach(({ key }, at) => {
    const order = [key, `-${key}`].indexOf(state.sort);
    byId("columns").children[at].ariaSort = ["ascending", "descending"][order] ?? null;
  });
  const all = counted(shaders.length, "shader");
  const changed = listed.filter(({ kind }) => kind.isChanged);
  byId("count").textContent =
    (listed.length === shaders.length ? all : `${grouped(listed.length)} of ${all}`) +
    `, ${grouped(changed.length)} changed`;
  const hidden = listed.length ? 0 : searchFor(state.search).length;
  showText("nothing", listed.length ? "" :
    `No shader matches.${hidden ? ` The filters hide ${counted(hidden, "shader")}.` : ""}`);
  byId("rows").replaceChildren();
  byId("list").scrollTop = 0;
}

// That row becomes the list's one tab stop.
function showRow(place) {
  const at = Math.max(place, 0);
  const built = byId("rows").children;
  if (!built[at - firstBuilt]) {
    firstBuilt = Math.max(0, at - ROWS_AT_A_TIME);
    byId("rows").replaceChildren(...rowsBetween(firstBuilt, at + ROWS_AT_A_TIME));
  }
  [...built].forEach((row, offset) => markRow(row, listed[firstBuilt + offset]));
  const row = built[at - firstBuilt];
  if (row) Object.assign(row, { tabIndex: 0 }).scrollIntoView({ block: "nearest" });
}

const focusList = () => byId("rows").querySelector("[tabindex='0']")?.focus();

function openRow(place, gesture) {
  const { hash } = listed[place];
  if (hash !== state.shader) go({ shader: hash, variant: "" }, gesture);
  showRow(place);
  focusList();
}

function moveInList(event) {
  const step = {
    ArrowUp: -1, PageUp: -ROWS_IN_A_PAGE, Home: -Infinity,
    ArrowDown: 1, PageDown: ROWS_IN_A_PAGE, End: Infinity, Enter: 0,
  }[event.key];
  if (step === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  openRow(Math.max(0, Math.min(placeOf(event.target) + step, listed.length - 1)), "keys");
}
