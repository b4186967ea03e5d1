// Filters the cards, and opens a cell to its lines of the old and the new file.
// Text from the files only ever passes through `textContent`.
"use strict";

const form = document.getElementById("filters");
const controls = form.elements;
const cards = [...document.querySelectorAll(".card")].map((element) => ({
  element,
  paths: element.dataset.paths.toLowerCase(),
  devices: element.dataset.devices.split(" ").filter(Boolean),
  codes: [...element.querySelectorAll("li[data-code]")].map((item) => item.dataset.code),
}));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Filters

function offer(select, values) {
  for (const value of [...new Set(values)].sort()) select.add(new Option(value));
  select.hidden = select.length === 1;
}

// `android` and `android-phone` match each other: a key serves its family.
function related(one, other) {
  return `${one}-`.startsWith(`${other}-`) || `${other}-`.startsWith(`${one}-`);
}

function showColumns(card, device) {
  const table = card.element.querySelector(".grid table");
  if (!table || (card.device ?? "") === device) return;
  card.device = device;
  for (const heading of table.querySelectorAll("th[data-device]")) {
    const hidden = device !== "" && !related(heading.dataset.device, device);
    for (const row of table.rows) {
      if (row.matches(".opened")) continue;
      row.cells[heading.cellIndex].hidden = hidden;
    }
  }
  table.querySelectorAll("[aria-expanded=true]").forEach(close);
}

function shownCards() {
  return cards.map((card) => card.element).filter((element) => !element.hidden);
}

function filter() {
  const path = controls.path.value.trim().toLowerCase();
  const [code, device] = [controls.finding.value, controls.device.value];
  for (const card of cards) {
    card.element.hidden = !(
      card.paths.includes(path) &&
      (!code || card.codes.includes(code)) &&
      (!device || card.devices.some((own) => related(own, device))) &&
      !(controls.look.checked && card.element.matches(".fine"))
    );
    if (!card.element.hidden) showColumns(card, device);
  }
  const shown = shownCards().length;
  controls.shown.value = `${shown.toLocaleString("en")} of ${cards.length.toLocaleString("en")}`;
  document.getElementById("nothing").hidden = shown > 0;
}

// Cells

// `spans` are like "3-9 12-15". A null stands for the lines between two of them.
function linesOf(pre, spans) {
  const all = pre.textContent.split("\n");
  const lines = [];
  let next = 0;
  for (const span of spans.split(" ").filter(Boolean)) {
    const [first, last] = span.split("-").map(Number);
    if (next && first > next) lines.push(null);
    for (let number = Math.max(first, next, 1); number <= last; number++) {
      const text = all[number - 1] ?? "";
      if (lines.length || text.trim()) lines.push({ number, text });
    }
    next = last + 1;
  }
  return lines;
}

function content(line) {
  return line.text.trim().replace(/^- /, "");
}

// What every step has in one format and not in the other is no difference worth showing.
function isScaffolding(said, device) {
  const key = said.match(/^([^ ]+):( +#.*)?$/)?.[1];
  return ["tools", "recording", "trailhead", "all"].includes(key) || (key && related(key, device));
}

function side(label, path, lines, others, device) {
  const theirs = new Set(others.filter(Boolean).map(content));
  const margin = lines.reduce((least, line) => {
    const indent = line ? line.text.search(/\S/) : -1;
    return indent < 0 ? least : Math.min(least, indent);
  }, Infinity);
  const rows = lines.map((line) => {
    if (!line) return make("div", "gap", make("span", ""), make("code", "", "⋯"));
    const said = content(line);
    const same = !said || theirs.has(said) || isScaffolding(said, device);
    const text = make("code", "", line.text.slice(margin));
    // A line that wraps goes on below its own indentation.
    text.style.setProperty("--hang", `${text.textContent.search(/\S|$/) + 4}ch`);
    return make("div", same ? "" : "differs", make("span", "", line.number), text);
  });
  const heading = make("h3", "", `${label} `, make("code", "", path.split("/").pop()));
  const body = rows.length ? make("div", "lines", ...rows) : make("p", "", "No such step.");
  return make("div", label.toLowerCase(), heading, body);
}

function close(button) {
  button.setAttribute("aria-expanded", "false");
  button.closest("tr").nextElementSibling.remove();
}

function toggle(button) {
  const row = button.closest("tr");
  const opened = row.querySelector("[aria-expanded=true]");
  if (opened) close(opened);
  if (opened === button) return;
  const card = button.closest(".card");
  const headings = row.closest("table").rows[0].cells;
  const { source, device } = headings[button.parentElement.cellIndex].dataset;
  const sources = [...card.querySelectorAll("pre[data-old]")];
  const before = sources.find((pre) => pre.dataset.old === source);
  const after = card.querySelector("pre[data-new]");
  const [old, now] = [linesOf(before, button.dataset.old), linesOf(after, button.dataset.new)];
  const left = side("Old", source, old, now, device);
  const right = side("New", after.dataset.new, now, old, device);
  const cell = make("td", "", make("div", "sides", left, right));
  cell.colSpan = [...headings].filter((heading) => !heading.hidden).length;
  row.after(make("tr", "opened", cell));
  button.setAttribute("aria-expanded", "true");
}

// Patches get their colours when they are first shown.

function colour(patch) {
  const kinds = { "+": "added", "-": "removed", "@": "quiet", d: "file", n: "quiet" };
  const namesAgain = /^(---|\+\+\+) ("?[ab]\/|\/dev\/null)/;
  const lines = patch.textContent.split("\n").filter((line) => line && !namesAgain.test(line));
  patch.replaceChildren();
  for (const line of lines) patch.append(make("div", kinds[line[0]] ?? "", line));
  patch.classList.add("coloured");
}

function colourPatches(card) {
  card.querySelectorAll("[open] > .patch:not(.coloured)").forEach(colour);
}

offer(controls.finding, cards.flatMap((card) => card.codes));
offer(controls.device, cards.flatMap((card) => card.devices));
form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
controls.fold.addEventListener("click", () => {
  const open = controls.fold.textContent === "Open all";
  for (const element of shownCards()) element.open = open;
  controls.fold.textContent = open ? "Close all" : "Open all";
});
document.addEventListener("toggle", (event) => colourPatches(event.target), true);
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.closest(".grid")) toggle(button);
  if (button?.dataset.code) {
    controls.finding.value = button.dataset.code;
    filter();
    form.scrollIntoView();
  }
});
colourPatches(document);
filter();
