
// What the user does changes the state, and show() makes the page agree with it.

const FILTERS = { stage: "stages", result: "results", patch: "patches" };

let listedFor = null;

function showFilters() {
  if (byId("search").value !== state.search) byId("search").value = state.search;
  for (const id of Object.keys(FILTERS)) {
    // A link may come from another report.
    const isOffered = [...byId(id).options].some(({ value }) => value === state[id]);
    if (!isOffered) byId(id).append(new Option(state[id]));
    byId(id).value = state[id];
  }
  byId("clear").hidden = Object.keys(FILTERS).every((id) => !state[id]);
}

// `matches` saves searching again.
function show(matches) {
  const listFor = addressOf({ ...state, shader: "", variant: "", view: "", whole: "" });
  if (listFor !== listedFor) setList(matches ?? matchesOf(state));
  listedFor = listFor;
  showFilters();
  showOpenShader();
}

function go(changes, gesture, matches) {
  changeState(changes, gesture);
  show(matches);
}

// The best match of a search, or else the first row.
const firstOf = (matches, { search, sort }) => (search ? matches : sorted(matches, sort))[0];

// A filter keeps the open shader if it can.
function filterBy(changes, gesture) {
  const next = { ...state, ...changes };
  const matches = matchesOf(next);
  const kept = !changes.search && matches.find(({ hash }) => hash === state.shader);
  go({ ...changes, shader: (kept || firstOf(matches, next))?.hash ?? "", variant: "" }, gesture, matches);
  showRow(openPlace());
}

function sortBy(key) {
  go({ sort: state.sort === key ? `-${key}` : key });
  showRow(0);
}

function followAddress() {
  const hadFocus = byId("rows").contains(document.activeElement);
  readAddress();
  const matches = matchesOf(state);
  state.shader ||= firstOf(matches, state)?.hash ?? "";
  writeAddress();
  show(matches);
  showRow(openPlace());
  if (hadFocus) focusList();
}

for (const { key, label } of columns) {
  const heading = element("th", "", key);
  heading.append(element("button", label));
  heading.onclick = () => sortBy(key);
  byId("columns").append(heading);
}
for (const [id, key] of Object.entries(FILTERS)) {
  const values = new Set(kinds.flatMap((kind) => kind[key]));
  byId(id).append(...[...values].sort().map((value) => new Option(value)));
  byId(id).onchange = () => filterBy({ [id]: byId(id).value });
}
byId("origins").textContent = origins.slice(0, 3).join("; ") + (origins.length > 3 ? "; and more" : "");
byId("search").oninput = () => filterBy({ search: byId("search").value }, "typing");
byId("search").onblur = () => (lastGesture = null);
byId("filters").onsubmit = (event) => {
  event.preventDefault();
  focusList();
};
byId("clear").onclick = () => {
  filterBy({ stage: "", result: "", patch: "" });
  focusList();
};
byId("list").onscroll = buildRowsInView;
byId("rows").onkeydown = moveInList;
byId("copy").onclick = copyRule;
byId("variant").onchange = () => go({ variant: byId("variant").value });
byId("view").onchange = () => go({ view: byId("view").value });
byId("whole").onchange = () => go({ whole: byId("whole").checked ? "1" : "" });
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
  byId("search").select();
});
history.scrollRestoration = "manual";
addEventListener("popstate", followAddress);
followAddress();
