// What the page does. It reads well without this script, which only rearranges what is there and
// never makes markup from text.
"use strict";

const FIRST_ROWS = 100; // as many as sheets.c leaves visible
const MORE_ROWS = 500;
const NARROWEST_LABEL = 28; // in pixels

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function addThemeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const button = Object.assign(element("button", "button"), { id: "theme" });
  const relabel = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    relabel();
  });
  system.addEventListener("change", relabel);
  relabel();
  document.querySelector("nav").append(button);
}

// A chart whose marks describe themselves in a line below it, by pointer or by arrow keys.
class Chart {
  constructor(plot, hint) {
    this.marks = all(".mark", plot);
    this.hint = hint;
    this.readout = element("p", "readout", hint);
    this.readout.setAttribute("aria-live", "polite");
    plot.after(this.readout);
    plot.tabIndex = 0;
    plot.addEventListener("pointerover", (event) => this.select(event.target.closest(".mark")));
    plot.addEventListener("pointerleave", () => this.select(null));
    plot.addEventListener("blur", () => this.select(null));
    plot.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.metaKey && this.press(event.key)) event.preventDefault();
    });
  }

  select(mark) {
    this.current?.classList.remove("current");
    this.current = mark;
    mark?.classList.add("current");
    this.readout.textContent = mark ? mark.querySelector("title").textContent : this.hint;
  }

  // Whether the key meant something.
  press(key) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) this.select(this.marks[this.marks.indexOf(this.current) + step] ?? this.marks[0]);
    return Boolean(step);
  }
}

class FlameGraph extends Chart {
  constructor(plot) {
    super(plot, "Click a box to zoom, and the top one to return. Keys: arrows, Enter, Escape.");
    this.plot = plot;
    const number = (mark, name) => parseFloat(mark.getAttribute(name));
    this.boxes = new Map(
      this.marks.map((mark) => [
        mark,
        { x: number(mark, "x"), y: number(mark, "y"), width: number(mark, "width") },
      ]),
    );
    plot.addEventListener("click", (event) => this.zoom(event.target.closest(".mark")));
    this.zoomed = this.marks[0];
    new ResizeObserver(() => this.zoom(this.zoomed)).observe(plot);
  }

  // Whether `outer` is `inner` or one of its callers.
  holds(outer, inner) {
    const [a, b] = [this.boxes.get(outer), this.boxes.get(inner)];
    const middle = b.x + b.width / 2;
    return a.y <= b.y && a.x <= middle && middle < a.x + a.width;
  }

  zoom(target) {
    if (!target) return;
    this.zoomed = target;
    const view = this.boxes.get(target);
    const narrowest = (100 * NARROWEST_LABEL) / this.plot.clientWidth;
    for (const [mark, box] of this.boxes) {
      const below = this.holds(target, mark);
      const above = !below && this.holds(mark, target);
      const width = below ? (100 * box.width) / view.width : 100;
      mark.setAttribute("x", `${below ? (100 * (box.x - view.x)) / view.width : 0}%`);
      mark.setAttribute("width", `${width}%`);
      mark.classList.toggle("above", above);
      mark.classList.toggle("away", !above && !below);
      mark.classList.toggle("narrow", width < narrowest);
    }
  }

  neighbour(key) {
    const box = (mark) => this.boxes.get(mark);
    const here = box(this.current);
    const shown = this.marks
      .filter((mark) => !mark.classList.contains("away"))
      .sort((a, b) => box(a).y - box(b).y || box(a).x - box(b).x);
    const beside = (mark) => box(mark).y === here.y;
    const wanted = {
      ArrowRight: (mark) => beside(mark) && box(mark).x > here.x,
      ArrowLeft: (mark) => beside(mark) && box(mark).x < here.x,
      ArrowDown: (mark) => !beside(mark) && this.holds(this.current, mark),
      ArrowUp: (mark) => !beside(mark) && this.holds(mark, this.current),
    };
    if (key === "ArrowLeft" || key === "ArrowUp") shown.reverse();
    return shown.find(wanted[key]) ?? this.current;
  }

  press(key) {
    if (key.startsWith("Arrow")) this.select(this.current ? this.neighbour(key) : this.zoomed);
    else if (key === "Enter") this.zoom(this.current);
    else if (key === "Escape") this.zoom(this.marks[0]);
    else return false;
    return true;
  }
}

class Sheet {
  constructor(details) {
    this.details = details;
    this.wasOpen = details.open;
    this.body = details.querySelector("tbody");
    this.rows = [...this.body.rows]; // in the sheet's own order
    this.matches = new Set(this.rows);
    this.limit = FIRST_ROWS;
    this.count = details.querySelector(".count");
    this.total = this.count.textContent;
    this.more = element("button", "button", "Show more rows");
    this.more.hidden = this.rows.length <= this.limit;
    this.more.addEventListener("click", () => this.show(this.limit + MORE_ROWS));
    details.querySelector(".scroll").after(this.more);
    this.titles = all("th", details);
    for (const title of this.titles) title.addEventListener("click", () => this.sort(title));
  }

  show(limit) {
    this.limit = limit;
    let shown = 0;
    for (const row of [...this.body.rows]) row.hidden = !this.matches.has(row) || shown++ >= limit;
    this.more.hidden = shown <= limit;
  }

  // Numbers start with the greatest and text with the least. A third click restores the order.
  sort(title) {
    const numeric = title.classList.contains("n");
    const cycle = numeric ? ["descending", "ascending"] : ["ascending", "descending"];
    const direction = cycle[cycle.indexOf(title.getAttribute("aria-sort")) + 1];
    for (const other of this.titles) other.removeAttribute("aria-sort");
    const keyed = this.rows.map((row) => [row, row.cells[title.cellIndex].textContent.trim()]);
    if (direction) {
      title.setAttribute("aria-sort", direction);
      const sign = direction === "ascending" ? 1 : -1;
      const value = (text) => Number(text.replaceAll(",", ""));
      const compare = numeric
        ? (a, b) => value(a) - value(b)
        : new Intl.Collator("en", { numeric: true }).compare;
      keyed.sort(([, a], [, b]) => (a && b ? sign * compare(a, b) : !a - !b));
    }
    this.body.replaceChildren();
    for (const [row] of keyed) this.body.append(row);
    this.show(this.limit);
  }

  // A row matches if each word is in one of its cells, or in the sheet's name.
  search(words) {
    const name = this.details.querySelector(".name").textContent;
    this.texts ??= this.rows.map((row) =>
      [name, ...[...row.cells].map((cell) => cell.textContent)].join("\t").toLowerCase(),
    );
    const fits = (_, i) => words.every((word) => this.texts[i].includes(word));
    this.matches = new Set(this.rows.filter(fits));
    this.show(FIRST_ROWS);
    if (!this.searching) this.wasOpen = this.details.open;
    this.searching = words.length > 0;
    this.details.open = this.searching ? this.matches.size > 0 : this.wasOpen;
    this.count.textContent = this.searching ? `${this.matches.size} of ${this.total}` : this.total;
  }
}

function setUpSheets() {
  const section = document.getElementById("sheets");
  const search = document.getElementById("search");
  const sheets = all(".sheet").map((details) => new Sheet(details));
  search.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const sheet of sheets) sheet.search(words);
  });
  document.getElementById("wrap").addEventListener("change", (event) => {
    section.classList.toggle("wrapped", event.target.checked);
  });
  section.addEventListener("pointerover", ({ target }) => {
    if (target.tagName === "TD" && target.scrollWidth > target.clientWidth)
      target.title = target.textContent;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
}

addThemeButton();
setUpSheets();
for (const plot of all(".plot")) {
  if (plot.querySelector(".frame")) new FlameGraph(plot);
  else if (plot.querySelector("circle.mark")) new Chart(plot, "Point at an op, or use ← and →.");
  else if (plot.querySelector(".mark")) new Chart(plot, "");
}
