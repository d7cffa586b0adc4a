// Sorting and searching the sheets.

const FIRST_ROWS = 100; // as many as sheets.c leaves visible
const MORE_ROWS = 500;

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
    if (event.key !== "/" || event.defaultPrevented || event.target.type === "search") return;
    event.preventDefault();
    search.focus();
  });
}

setUpSheets();
