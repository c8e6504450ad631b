
// Which shaders the search and the filters leave.

const HASH_DIGITS = 16;
const hexRuns = (text) => text.match(/[0-9a-f]{16,}/g) ?? [];

function namesOf(shader) {
  shader.names ??= `\n${shader.fingerprint}\n${shader.name}\n${shader.translatorName}`.toLowerCase();
  return shader.names;
}

// A rank is a function that gives a shader's place among the matches, or -1.

// For text from a log, a file's name or a rule: only the whole hashes in it count.
function rankByHashes(text) {
  const hashes = new Set(hexRuns(text));
  if (!hashes.size) return () => -1;
  for (const run of [...hashes]) {
    for (let end = HASH_DIGITS; end <= run.length; ++end) hashes.add(run.slice(end - HASH_DIGITS, end));
  }
  return (shader) =>
    [hashes.has(shader.hash), hexRuns(namesOf(shader)).some((run) => hashes.has(run))].indexOf(true);
}

function rankByTerms(text) {
  const terms = text.split(/\s+/).filter(Boolean).map((term) =>
    term.replace(/^["'`([]*(0x(?=[0-9a-f]))?|["'`)\].,:;\u2026]+$/g, "") || term);
  return (shader) => {
    const has = (term) =>
      shader.hash.includes(term) || shader.kind.words.includes(term) || namesOf(shader).includes(term);
    if (!terms.every(has)) return -1;
    if (terms.some((term) => shader.hash.startsWith(term))) return 0;
    return terms.some((term) => namesOf(shader).includes(`\n${term}`)) ? 1 : 2;
  };
}

function ranked(rank) {
  const places = [[], [], []];
  for (const shader of shaders) places[rank(shader)]?.push(shader);
  return places[0].concat(places[1], places[2]);
}

// The best match first.
function searchFor(text) {
  if (!text.trim()) return shaders;
  const named = ranked(rankByHashes(text.toLowerCase()));
  return named.length ? named : ranked(rankByTerms(text.toLowerCase()));
}

// With a patch and a result, the result must be that patch's own.
function passesFilters(kind, { stage, result, patch }) {
  const own = { declined: kind.declined, patched: kind.applied, changed: kind.applied };
  const patches = Object.hasOwn(own, result) ? own[result].map(patchName) : kind.patches;
  const allows = (value, values) => !value || values.includes(value);
  return allows(stage, kind.stages) && allows(result, kind.results) && allows(patch, patches);
}

function matchesOf(someState) {
  const passing = new Set(kinds.filter((kind) => passesFilters(kind, someState)));
  return searchFor(someState.search).filter((shader) => passing.has(shader.kind));
}
