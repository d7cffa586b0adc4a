// The SVG charts, by pointer and by keyboard.

const NARROWEST_LABEL = 28; // in pixels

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

for (const plot of all(".plot")) {
  if (plot.querySelector(".frame")) new FlameGraph(plot);
  else if (plot.querySelector("circle.mark")) new Chart(plot, "Point at an op, or use ← and →.");
  else if (plot.querySelector(".mark")) new Chart(plot, "");
}
