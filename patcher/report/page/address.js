
// The address after "#" holds all that the user chose, and the page shows only what it holds.

const KEYS = ["shader", "search", "stage", "result", "patch", "sort", "variant", "view", "whole"];

let state = {};
let lastGesture = null;
let isKeyHeld = false;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  state = Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""]));
  state.shader = state.shader.toLowerCase();
  lastGesture = null;
}

function addressOf(someState) {
  return `#${new URLSearchParams(Object.entries(someState).filter(([, value]) => value))}`;
}

function writeAddress() {
  if (location.hash !== addressOf(state)) history.replaceState(null, "", addressOf(state));
}

// A run of one gesture, such as typing a word, is one step for Back.
function changeState(changes, gesture) {
  const before = addressOf(state);
  Object.assign(state, changes);
  if (addressOf(state) === before) return;
  if (!gesture || gesture !== lastGesture) history.pushState(null, "", addressOf(state));
  else if (!isKeyHeld) writeAddress();
  lastGesture = gesture;
}

// Browsers ignore a page that changes its address as fast as a held key repeats.
addEventListener("keydown", (event) => (isKeyHeld = event.repeat), { capture: true });
addEventListener("keyup", () => {
  if (isKeyHeld) writeAddress();
  isKeyHeld = false;
});
