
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

function rowOf(shader) {
  const row = element("tr");
  for (const { key, value, tags } of columns) {
    const cell = element("td", "", key);
    if (tags) cell.append(...tags(shader));
    else cell.title = cell.textContent = key === "bytes" ? grouped(shader.bytes) : value(shader);
    row.append(cell);
  }
  row.onclick = () => {
    openShader(shader);
    row.focus();
  };
  return row;
}

const rowsBetween = (first, end) => listed.slice(first, end).map(rowOf);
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

// The open shader's row is the list's one tab stop.
function showOpenRow() {
  const place = openPlace();
  const at = Math.max(place, 0);
  const built = byId("rows").children;
  if (!built[at - firstBuilt]) {
    firstBuilt = Math.max(0, at - ROWS_AT_A_TIME);
    byId("rows").replaceChildren(...rowsBetween(firstBuilt, at + ROWS_AT_A_TIME));
  }
  const row = built[at - firstBuilt];
  if (!row) return;
  for (const other of byId("rows").querySelectorAll("[tabindex]")) {
    if (other !== row) Object.assign(other, { tabIndex: -1, ariaCurrent: null });
  }
  Object.assign(row, { tabIndex: 0, ariaCurrent: place < 0 ? null : "true" });
  row.scrollIntoView({ block: "nearest" });
}

const focusList = () => byId("rows").querySelector("[tabindex='0']")?.focus();

function moveInList(event) {
  const step = {
    ArrowUp: -1, PageUp: -ROWS_IN_A_PAGE, Home: -Infinity,
    ArrowDown: 1, PageDown: ROWS_IN_A_PAGE, End: Infinity, Enter: 0,
  }[event.key];
  if (step === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  openShader(listed[Math.max(0, Math.min(openPlace() + step, listed.length - 1))], "keys");
}
