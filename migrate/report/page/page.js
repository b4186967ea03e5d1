// Filters the cards, keeps the filters in the address, and opens a cell to its old and new lines.
// Text from the files only ever passes through `textContent`.
"use strict";

const FILTERS = ["path", "finding", "mark", "device", "look"];
const STEP_COLUMN = 1; // of a trail's table, after that of the step's number
const MAX_LINE_PAIRS = 4_000_000; // comparing more would freeze the page

const form = document.getElementById("filters");
const controls = form.elements;
const cards = Array.from(document.querySelectorAll(".card"), readCard);
const chains = readChains();
let linkedCard = null; // the open card that the address names

// Return what the filters need to know of a card.
function readCard(element) {
  const { paths, keys, marks } = element.dataset;
  const findings = element.querySelectorAll("li[data-code]");
  return {
    element,
    path: paths.split("\n")[0],
    paths: paths.toLowerCase(),
    keys: keys.split("\n"),
    marks: marks.split(" "),
    codes: Array.from(findings, (finding) => finding.dataset.code),
    table: element.querySelector(".grid table"),
    narrowedTo: { device: "", mark: "" },
  };
}

// Return, for each device, the keys that it tries, closest first.
function readChains() {
  const byDevice = new Map();
  for (const option of controls.device.querySelectorAll("[data-chain]")) {
    byDevice.set(option.value, option.dataset.chain.split("\n"));
  }
  return byDevice;
}

// Return whether a device tries a key, as ios-ipad tries `ios`.
function triesKey(device, key) {
  return chains.has(device) && chains.get(device).includes(key);
}

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function getFileName(path) {
  return path.split("/").pop();
}

// Filters

// Return the keys that serve a device: the closest one, and for a family those of its members.
function selectKeys(keys, device) {
  const closest = chains.get(device).find((key) => keys.includes(key));
  return keys.filter((key) => key === closest || triesKey(key, device));
}

// Return the headings of the columns that the device runs, or all of them for "".
function selectColumns(card, device) {
  const headings = [...card.table.querySelectorAll("th[data-device]")];
  if (!device) return headings;
  const columnDevices = headings.map((heading) => heading.dataset.device);
  const keys = selectKeys(columnDevices, device);
  if (!keys.length) return headings; // it has a key now, but ran no file
  return headings.filter((heading) => keys.includes(heading.dataset.device));
}

function listStepRows(table) {
  return [...table.tBodies[0].rows].filter((row) => !row.matches(".opened"));
}

// Return the rows that have the mark in their text or in one of these columns.
function selectRows(table, columns, mark) {
  const indexes = [STEP_COLUMN];
  for (const heading of columns) indexes.push(heading.cellIndex);
  const hasMark = (row) => indexes.some((index) => row.cells[index].querySelector(`.${mark}`));
  return listStepRows(table).filter(hasMark);
}

// Return whether a card has the mark, and has it on the device if one is chosen.
function hasMarkFor(card, mark, device) {
  if (!card.marks.includes(mark)) return false;
  if (!device) return true;
  // A mark that is in no step, such as that of a dropped setting, counts for every device.
  if (!card.table?.querySelector(`.${mark}`)) return true;
  // One device may have the mark in its steps, and another in its settings.
  if (mark === "changed" || mark === "will-not-run") return true;
  return selectRows(card.table, selectColumns(card, device), mark).length > 0;
}

// Show only a trail's columns for the device, and its steps with the mark.
function narrowTable(card, device, mark) {
  const { table, narrowedTo } = card;
  if (!table || (narrowedTo.device === device && narrowedTo.mark === mark)) return;
  card.narrowedTo = { device, mark };
  table.querySelectorAll("[aria-expanded=true]").forEach(closeCell);

  const columns = selectColumns(card, device);
  table.style.setProperty("--devices", columns.length);
  for (const heading of table.querySelectorAll("th[data-device]")) {
    const isShown = columns.includes(heading);
    for (const row of table.rows) row.cells[heading.cellIndex].hidden = !isShown;
  }

  let shownRows = new Set();
  if (mark) shownRows = new Set(selectRows(table, columns, mark));
  if (!shownRows.size) shownRows = new Set(listStepRows(table));
  for (const row of listStepRows(table)) row.hidden = !shownRows.has(row);
}

function listShownCards() {
  return cards.map((card) => card.element).filter((element) => !element.hidden);
}

function passesFilters(card, { path, finding, mark, device, look }) {
  if (!card.paths.includes(path.trim().toLowerCase())) return false;
  if (finding && !card.codes.includes(finding)) return false;
  if (device && !selectKeys(card.keys, device).length) return false;
  if (mark && !hasMarkFor(card, mark, device)) return false;
  if (look && card.element.matches(".fine")) return false;
  return true;
}

// Return each filter's value, which is "" for one that is off.
function readControls() {
  const data = new FormData(form);
  const values = {};
  for (const name of FILTERS) values[name] = data.get(name) ?? "";
  return values;
}

// Set the controls. A value that this page does not offer turns its filter off.
function setControls(values) {
  for (const name of FILTERS) {
    const control = controls[name];
    if (control.type === "checkbox") control.checked = Boolean(values[name]);
    else control.value = values[name] ?? "";
    if (control.selectedIndex === -1) control.value = "";
  }
}

function applyFilters() {
  const filters = readControls();
  for (const card of cards) {
    card.element.hidden = !passesFilters(card, filters);
    if (!card.element.hidden) narrowTable(card, filters.device, filters.mark);
  }
  if (linkedCard?.element.hidden) setLinkedCard(null);
  const shown = listShownCards().length;
  controls.shown.value = `${shown.toLocaleString("en")} of ${cards.length.toLocaleString("en")}`;
  controls.clear.disabled = !Object.values(filters).some(Boolean);
  document.getElementById("nothing").hidden = shown > 0;
}

function changeFilters(values) {
  setControls(values);
  applyFilters();
  writeAddress();
}

function setCardsOpen(open) {
  for (const element of listShownCards()) element.open = open;
  controls.fold.textContent = open ? "Close all" : "Open all";
}

// The address, as in `#mark=joined&open=trails/pay/trail.yaml`

function formatAddress(values, card) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value) parameters.set(name, value);
  }
  if (card) parameters.set("open", card.path);
  return `#${parameters}`.replaceAll("%2F", "/");
}

// Typing a path must not fill the history, so the present entry is replaced.
function writeAddress() {
  history.replaceState(null, "", formatAddress(readControls(), linkedCard));
}

// Show what the address says. A card that it names is shown even if a filter must go for that.
function readAddress() {
  const values = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const card = cards.find(({ path }) => path === values.open) ?? null;
  setControls(values);
  if (card && !passesFilters(card, readControls())) setControls({});
  setLinkedCard(card);
  applyFilters();
  if (controls.mark.value) setCardsOpen(true);
  if (card) {
    card.element.open = true;
    card.element.scrollIntoView();
  }
}

function setLinkedCard(card) {
  linkedCard?.element.classList.remove("linked");
  linkedCard = card;
  linkedCard?.element.classList.add("linked");
}

// Give a card a link to copy, and let the address follow the card that was last opened.
function linkCard(card) {
  const summary = card.element.querySelector("summary");
  const link = createElement("a", "link", "Link");
  link.setAttribute("href", formatAddress({}, card));
  link.setAttribute("aria-label", `Link to ${card.path}`);
  summary.append(link);
  summary.addEventListener("click", (event) => {
    if (event.target === link) return;
    // The click has yet to open or close the card.
    if (!card.element.open) setLinkedCard(card);
    else if (card === linkedCard) setLinkedCard(null);
    writeAddress();
  });
}

// Cells

// Return the lines of a file in `spans`, which are like "3-9 12-15", as { number, text }.
// A null stands for the lines between two spans. Blank lines at the start are left out.
function readLines(pre, spans) {
  const texts = pre.textContent.split("\n");
  const lines = [];
  let next = 0;
  for (const span of spans.split(" ").filter(Boolean)) {
    const [first, last] = span.split("-").map(Number);
    if (next && first > next) lines.push(null);
    for (let number = Math.max(first, next, 1); number <= last; number++) {
      const text = texts[number - 1] ?? "";
      if (lines.length || text.trim()) lines.push({ number, text });
    }
    next = last + 1;
  }
  return lines;
}

// Return a line without its indentation and dash, which a migration changes freely.
function stripLayout(line) {
  return line.text.trim().replace(/^- /, "");
}

// Return whether a line is a key such as `tools:` or `ios:`. Every step has those in one format
// and not in the other, so they are no difference worth showing.
function isScaffolding(content, device) {
  const key = content.match(/^([^ ]+):( +#.*)?$/)?.[1];
  if (["tools", "recording", "trailhead", "all"].includes(key)) return true;
  return triesKey(device, key) || triesKey(key, device);
}

// Return the lines that are worth comparing, each with its `content`.
function listComparable(lines, device) {
  const comparable = [];
  for (const line of lines.filter(Boolean)) {
    const content = stripLayout(line);
    if (content && !isScaffolding(content, device)) comparable.push({ line, content });
  }
  return comparable;
}

// Return the lines of both sides that are outside their longest common subsequence.
// Order counts, and so does each repeat of a line.
function findDifferences(oldLines, newLines, device) {
  const left = listComparable(oldLines, device);
  const right = listComparable(newLines, device);
  dropEqualEnds(left, right);

  const differing = new Set([...left, ...right].map(({ line }) => line));
  if (left.length * right.length > MAX_LINE_PAIRS) return differing;
  const shared = countSharedLines(left, right);
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) {
    if (left[i].content === right[j].content) {
      differing.delete(left[i].line);
      differing.delete(right[j].line);
      i++;
      j++;
    } else if (shared[i + 1][j] >= shared[i][j + 1]) {
      i++;
    } else {
      j++;
    }
  }
  return differing;
}

// Remove the lines that both sides start or end with. A change among repeated calls then stays at
// its own place.
function dropEqualEnds(left, right) {
  let start = 0;
  while (left[start] && left[start].content === right[start]?.content) start++;
  left.splice(0, start);
  right.splice(0, start);
  while (left.length && left.at(-1).content === right.at(-1)?.content) {
    left.pop();
    right.pop();
  }
}

// Return a table whose [i][j] is the most lines that the sides share from their lines i and j on.
function countSharedLines(left, right) {
  const shared = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      if (left[i].content === right[j].content) shared[i][j] = shared[i + 1][j + 1] + 1;
      else shared[i][j] = Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  return shared;
}

// Return the indentation that all the lines share.
function measureMargin(lines) {
  let margin = Infinity;
  for (const line of lines) {
    if (line && line.text.trim()) margin = Math.min(margin, line.text.search(/\S/));
  }
  return margin;
}

function createGap() {
  return createElement("div", "gap", createElement("span", ""), createElement("code", "", "⋯"));
}

// Return a numbered line without the first `margin` characters of its indentation.
function createLine(line, margin) {
  const code = createElement("code", "", line.text.slice(margin));
  // A line that wraps goes on below its own indentation.
  const indentation = code.textContent.search(/\S|$/);
  code.style.setProperty("--hang", `${indentation + 4}ch`);
  const number = createElement("span", "", line.number);
  return createElement("div", "", number, code);
}

// Return the old or the new half of an opened cell.
function createSide(label, path, lines, differing) {
  const margin = measureMargin(lines);
  const rows = [];
  for (const line of lines) {
    const row = line === null ? createGap() : createLine(line, margin);
    row.classList.toggle("differs", differing.has(line));
    rows.push(row);
  }

  const fileName = createElement("code", "", getFileName(path));
  const heading = createElement("h3", "", `${label} `, fileName);
  let body = createElement("p", "", "No such step.");
  if (rows.length) body = createElement("div", "lines", ...rows);
  return createElement("div", label.toLowerCase(), heading, body);
}

// Add a row below the cell's own, with its old and its new lines side by side.
function openCell(button) {
  const row = button.closest("tr");
  const card = button.closest(".card");
  const headings = row.closest("table").rows[0].cells;
  const { source, device } = headings[button.parentElement.cellIndex].dataset;
  const oldFiles = [...card.querySelectorAll("pre[data-old]")];
  const oldFile = oldFiles.find((pre) => getFileName(pre.dataset.old) === source);
  const newFile = card.querySelector("pre[data-new]");
  const oldLines = oldFile ? readLines(oldFile, button.dataset.old) : [];
  const newLines = readLines(newFile, button.dataset.new);

  const differing = findDifferences(oldLines, newLines, device);
  const left = createSide("Old", source, oldLines, differing);
  const right = createSide("New", newFile.dataset.new, newLines, differing);
  const cell = createElement("td", "", createElement("div", "sides", left, right));
  cell.colSpan = [...headings].filter((heading) => !heading.hidden).length;
  row.after(createElement("tr", "opened", cell));
  button.setAttribute("aria-expanded", "true");
}

function closeCell(button) {
  button.setAttribute("aria-expanded", "false");
  button.closest("tr").nextElementSibling.remove();
}

// Open or close a cell. A row has at most one open.
function toggleCell(button) {
  const opened = button.closest("tr").querySelector("[aria-expanded=true]");
  if (opened) closeCell(opened);
  if (opened !== button) openCell(button);
}

// Patches get their colours, and whole files their line numbers, when they are first shown.

// Show a file with line numbers. Its text stays in the hidden `pre`, from which the cells read it.
function numberLines(pre) {
  const noted = pre.dataset.noted.split(" ").map(Number);
  const lines = createElement("div", "lines");
  const texts = pre.textContent.replace(/\n$/, "").split("\n");
  for (const [index, text] of texts.entries()) {
    const number = index + 1;
    const row = createLine({ number, text }, 0);
    row.classList.toggle("noted", noted.includes(number));
    lines.append(row);
  }
  pre.after(lines);
  pre.hidden = true;
}

function colourPatch(patch) {
  // By a line's first character: `d` starts "diff" and "deleted file", and `n` "new file".
  const classes = { "+": "added", "-": "removed", "@": "quiet", d: "file", n: "quiet" };
  // The "diff" line has named the files already.
  const namesAgain = /^(---|\+\+\+) ("?[ab]\/|\/dev\/null)/;
  const lines = patch.textContent.split("\n");
  patch.replaceChildren();
  for (const line of lines) {
    if (!line || namesAgain.test(line)) continue;
    patch.append(createElement("div", classes[line[0]] ?? "", line));
  }
  patch.classList.add("coloured");
}

// Colour the patch and number the files of a card, or of its "Whole files", if that is open.
function decorate(details) {
  if (!details.open) return;
  details.querySelectorAll(":scope > .patch:not(.coloured)").forEach(colourPatch);
  details.querySelectorAll(".files[open] pre:not([hidden])").forEach(numberLines);
}

// Start

function handleClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  const { code, mark } = button.dataset;
  if (button.closest(".grid")) {
    toggleCell(button);
  } else if (code || mark) {
    // A button of the overview or the legend lists all that it counts, so other filters go.
    changeFilters({ finding: code, mark });
    if (mark) setCardsOpen(true);
    document.querySelector("main").scrollIntoView();
  }
}

function handleInput(event) {
  changeFilters(readControls());
  if (event.target === controls.mark && controls.mark.value) setCardsOpen(true);
}

function measureFilterBar() {
  document.documentElement.style.setProperty("--bar", `${form.offsetHeight + 4}px`);
}

// A list with only its "Any" would filter nothing.
for (const select of form.querySelectorAll("select")) select.hidden = select.length === 1;
form.hidden = false;
cards.forEach(linkCard);
measureFilterBar();
new ResizeObserver(measureFilterBar).observe(form);

form.addEventListener("input", handleInput);
form.addEventListener("submit", (event) => event.preventDefault());
controls.clear.addEventListener("click", () => {
  changeFilters({});
  controls.path.focus(); // the button is disabled now, and would lose the focus
});
controls.fold.addEventListener("click", () => {
  setCardsOpen(controls.fold.textContent === "Open all");
});
document.addEventListener("click", handleClick);
document.addEventListener("toggle", (event) => decorate(event.target), true);
window.addEventListener("hashchange", readAddress);
// After Back or a reload, browsers reset the controls later than this script runs.
window.addEventListener("pageshow", readAddress);
readAddress();
for (const card of cards) decorate(card.element);
