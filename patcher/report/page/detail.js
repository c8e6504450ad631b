
// The open shader.

const LANGUAGES = { assembly: "Assembly", glsl: "GLSL" };

let shown = {};

const variantName = ({ pipeline }) =>
  (pipeline ? `In a pipeline with ${pipeline}` : "The module on its own");
const declinesOf = ({ outcomes }) => outcomes.filter(([, outcome]) => outcome === "declined");

// Unless the address names one, it is the variant that the filters ask about, or a changed one.
function chosenVariant(variants) {
  const wanted = state.result === "declined" ? "declined" : "applied";
  const isAskedFor = ({ outcomes }) => outcomes.some(([patch, outcome]) =>
    outcome === wanted && (!state.patch || patchName(patch) === state.patch));
  return variants[state.variant - 1] ?? variants.find(isAskedFor) ??
    variants.find(({ file }) => file) ?? variants[0];
}

function outcomeItem([patch, outcome, sites, reason], where = "") {
  const item = element("li");
  const what = (outcome === "applied" ? `applied at ${counted(sites, "site")}` : outcome) + where;
  item.append(element("span", patch, `tag ${outcome}`), reason ? `${what}: ${reason}` : what);
  return item;
}

// Declines come first, with those of the other variants.
function showOutcomes(variant, variants) {
  const items = variant.replacement ? [element("li", `Replaced by ${variant.replacement}`)] : [];
  const said = new Set();
  for (const each of [variant, ...variants]) {
    const where = each === variant ? "" : ` in variant ${variants.indexOf(each) + 1}`;
    for (const decline of declinesOf(each)) {
      if (!said.has(decline.join())) items.push(outcomeItem(decline, where));
      said.add(decline.join());
    }
  }
  const idle = [];
  for (const each of variant.outcomes) {
    const [patch, outcome, , reason] = each;
    if (outcome === "nothing to do" && !reason) idle.push(patch);
    else if (outcome !== "declined") items.push(outcomeItem(each));
  }
  if (idle.length) items.push(element("li", `Nothing to do: ${idle.join(", ")}`, "quiet"));
  byId("outcomes").replaceChildren(...items);
}

function showVariantMenu(variant, variants) {
  const menu = byId("variant");
  menu.replaceChildren(...variants.map((each, at) =>
    new Option(`${at + 1} of ${variants.length}: ${variantName(each)}`, at + 1)));
  menu.value = variants.indexOf(variant) + 1;
  menu.title = variantName(variant);
  menu.hidden = variants.length === 1 && !variant.pipeline;
}

function headingOf(language, { file, renumbered }, runs, isSplit) {
  const name = LANGUAGES[language];
  if (!file) return `${name}, as the driver got it`;
  if (runs.some(({ kind }) => kind === "remark")) return name;
  if (runs.every(({ kind }) => kind === "same")) return `${name}: the change does not show here`;
  return `${name}, ${isSplit ? "before and after" : "with its changes"}` +
    (renumbered && language === "assembly" ? "; ids are renumbered to match" : "");
}

function showPanes(variant) {
  const view = Object.hasOwn(LANGUAGES, state.view) ? state.view : "";
  let hasFolds = false;
  for (const language of Object.keys(LANGUAGES)) {
    const pane = byId(language);
    pane.parentNode.hidden = Boolean(view) && view !== language;
    const runs = pane.parentNode.hidden ? [] : runsOf(variant[language], Boolean(variant.file));
    const isSplit = Boolean(view) && runs.some(({ kind }) => kind === "removed" || kind === "added");
    hasFolds ||= runs.some(({ kind }) => kind === "folded");
    pane.previousSibling.textContent = headingOf(language, variant, runs, isSplit);
    showCode(pane, runs, { isSplit, isWhole: Boolean(state.whole) });
  }
  byId("view").value = view;
  byId("whole").checked = Boolean(state.whole);
  byId("whole").parentNode.hidden = !hasFolds;
}

function showDetail(shader, { origin, error, findings, rule, variants }) {
  const fingerprint = shader.fingerprint && `fingerprint ${shader.fingerprint}`;
  byId("about").textContent =
    [shader.name, fingerprint, origins.length > 1 && origin, error].filter(Boolean).join(" \u00b7 ");
  byId("findings").replaceChildren(...findings.map((text) => element("li", text)));
  byId("rule").textContent = rule;
  const variant = chosenVariant(variants);
  showVariantMenu(variant, variants);
  showOutcomes(variant, variants);
  const code = [shader.hash, variants.indexOf(variant), state.view, state.whole].join();
  if (code !== shown.code) showPanes(variant);
  shown.code = code;
}

function showTrouble(text) {
  showText("trouble", text);
  byId("detail").hidden = Boolean(text) || !state.shader;
}

async function showOpenShader() {
  const shader = shaderWith(state.shader);
  showTrouble(shader || !state.shader ? "" : `This report has no shader ${state.shader}.`);
  if (shader !== shown.shader) {
    shown = { shader, detail: shader && detailOf(shader) };
    byId("title").textContent = state.shader;
    byId("copy").textContent = "Copy a rule for this shader";
    byId("side").scrollTop = 0;
  }
  const asked = shown;
  byId("detail").ariaBusy = String(Boolean(shader));
  if (!shader) return;
  try {
    const detail = await asked.detail;
    if (asked === shown) showDetail(shader, detail);
  } catch (error) {
    if (asked === shown) showTrouble(`The code of ${shader.hash} cannot be shown: ${error.message}`);
  }
  if (asked === shown) byId("detail").ariaBusy = "false";
}

async function copyRule() {
  const { rule } = await shown.detail;
  try {
    await navigator.clipboard.writeText(rule);
  } catch {
    getSelection().selectAllChildren(byId("rule"));
    if (!document.execCommand("copy")) return showText("copy", "Selected: press Ctrl+C");
  }
  showText("copy", rule.startsWith("#") ? "Copied. Its comment says where to save it" : "Copied");
}
