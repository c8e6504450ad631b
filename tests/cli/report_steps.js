// Uses the report as a person would. tell() leaves what was seen as the page's only content.
const said = [];
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const hashes = () => texts("#rows td:first-child");
const shown = () => `${one("#count").textContent}; ${hashes().length} rows`;

function enter(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input", { bubbles: true }));
}

function tell(steps) {
  steps();
  const result = Object.assign(document.createElement("xmp"), { textContent: said.join("\n") });
  document.body.replaceChildren(result);
}

function lookFor(text) {
  said.push(shown());
  enter("#search", text);
  said.push(shown());
  said.push(`${one("#title").textContent} has OpIsNan: ${one("#code").textContent.includes("OpIsNan")}`);
}

function tour() {
  said.push(`at first: ${shown()}`);
  one("#more").click();
  said.push(`after more: ${hashes().length} rows`);

  one("th button").click();
  said.push(`sorted up: ${hashes().join() === hashes().sort().join()}`);
  one("th button").click();
  said.push(`sorted down: ${hashes().join() === hashes().sort().reverse().join()}`);

  enter("#stage", "vertex");
  said.push(`vertex: ${one("#count").textContent}`);
  enter("#stage", "");
  enter("#search", "zzz");
  said.push(`no match: ${one("#nothing").hidden ? "" : one("#nothing").textContent}`);

  enter("#search", "ONERROR isnan");
  said.push(`searched: ${hashes()}`);
  one("#rows tr").click();
  said.push(`name: ${one("#rows td:nth-child(3)").textContent}`);
  for (const item of all("#outcomes li")) {
    said.push(`outcome: ${[...item.childNodes].map((node) => node.textContent).join("|")}`);
  }
  said.push(`OpIsNan is before: ${texts("#code .removed").join().includes("OpIsNan")}`);
  said.push(`OpBitcast is after: ${texts("#code .added").join().includes("OpBitcast")}`);
  one("#whole").click();
  said.push(`title: ${document.title}; images: ${document.images.length}`);

  navigator.clipboard.writeText = async (text) => said.push(text);
  one("#copy").click();
}
