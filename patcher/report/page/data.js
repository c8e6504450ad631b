
// The shaders. The index has what the list needs, and a part has the details of some shaders.

const { origins, kinds, rows } = JSON.parse(byId("index").textContent);
const partFiles = JSON.parse(byId("files").textContent);

// A kind is what many shaders have in common.
for (const kind of kinds) {
  if (kind.declined.length) kind.results.push("declined");
  if (kind.findings) kind.results.push("findings");
  if (kind.suspect) kind.results.push("suspect");
  kind.isChanged = kind.results.includes("changed");
  kind.patches = [...kind.applied, ...kind.declined].map(patchName);
  kind.words = [kind.entries, ...kind.stages, ...kind.results, ...kind.patches].join("\n").toLowerCase();
  // Suspects come first, then findings, then what was changed, or should have been.
  const isDull = kind.results.join() === "unchanged";
  kind.interest = [kind.suspect, kind.findings > 0, !isDull, true].indexOf(true);
}

const shaders = rows
  .map(([hash, fingerprint, name, translatorName, bytes, kind, part]) =>
    ({ hash, fingerprint, name, translatorName, bytes, kind: kinds[kind], part }))
  .sort(({ kind: a }, { kind: b }) => a.interest - b.interest || a.worstFinding - b.worstFinding);

const shaderWith = (hash) => shaders.find((shader) => shader.hash === hash);

// By number: the details, or their JSON deflated and in Base64.
const arrivedParts = new Map();
let lastPart = {};

// Each part is a script that calls this.
function takePart(number, contents) {
  arrivedParts.set(number, contents);
  dispatchEvent(new Event(`part ${number}`));
}

// Until the part's script has run, or never will.
function arrivalOf(number) {
  return new Promise((resolve) => {
    if (partFiles.length) {
      const script = Object.assign(element("script"), { src: partFiles[number] });
      script.onload = script.onerror = () => resolve(script.remove());
      document.head.append(script);
    } else if (document.readyState === "loading") {
      for (const event of [`part ${number}`, "DOMContentLoaded"]) addEventListener(event, resolve);
    } else {
      resolve();
    }
  });
}

async function readPart(number) {
  if (!arrivedParts.has(number)) await arrivalOf(number);
  const contents = arrivedParts.get(number);
  if (!contents) {
    throw new Error(partFiles.length
      ? `${partFiles[number]} is missing. That folder must stay beside this page.`
      : "the page is cut short.");
  }
  if (typeof contents !== "string") return contents;
  const { body } = await fetch(`data:;base64,${contents}`);
  return new Response(body.pipeThrough(new DecompressionStream("deflate"))).json();
}

async function detailOf({ hash, part }) {
  if (lastPart.number !== part) lastPart = { number: part, details: readPart(part) };
  const detail = (await lastPart.details)[hash];
  if (!detail) throw new Error("`shadermend report` could not list it, and warned of that.");
  return detail;
}
