// Text from the dump reaches the page only through textContent.
"use strict";

const byId = (id) => document.getElementById(id);
const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const patchName = (spelling) => spelling.split(":")[0];

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function showText(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}
