// The state of the timeline, and its controls: the view, the stretch in sight, the chosen bar, and
// the search or finding that lights some bars up.

const SHORTEST_SIGHT = 100; // in nanoseconds

class Timeline {
  constructor(section) {
    const source = section.querySelector("script");
    this.section = section;
    this.data = JSON.parse(source.textContent);
    this.views = readViews(this.data);
    this.picture = new TimelineCanvas(this);
    this.banner = element("p", "banner");
    this.legend = element("ul", "kinds");
    this.details = element("div", "details");
    this.details.setAttribute("aria-live", "polite");
    this.notes = element("span", "");
    if (!this.views.length) return;
    source.after(this.makeControls(), this.banner, this.picture.frame, this.legend, this.details);
    section.lastElementChild.prepend(this.notes, " ");
    this.host.checked = this.views[0].panels.length === 1;
    this.show(this.views[0]);
  }

  makeControls() {
    const input = (type) => Object.assign(element("input", ""), { type });
    this.tabs = this.views.map((view) => button(view.title, () => this.show(view)));
    this.search = Object.assign(input("search"), { placeholder: "Find an event", ariaLabel: "Find an event" });
    this.search.addEventListener("input", () => this.find());
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.nextMatch(event.shiftKey ? -1 : 1);
    });
    this.count = element("span", "count");
    this.host = input("checkbox");
    this.host.addEventListener("change", () => this.arrange());
    const label = element("label", "");
    label.append(this.host, " Host");
    const zooms = [["−", "Zoom out", 2], ["+", "Zoom in", 0.5], ["Fit", "Show all", 1e18]].map(
      ([text, ariaLabel, factor]) => Object.assign(button(text, () => this.zoom(factor)), { ariaLabel }),
    );
    const controls = element("div", "tools");
    controls.append(...this.tabs, this.search, this.count, label, ...zooms);
    return controls;
  }

  // `fix` is a panel to put below the one that it changes.
  show(view, fix = null, finding = -1) {
    Object.assign(this, { view, finding });
    this.panels = view.panels.flatMap((panel) => (panel.label === fix?.label ? [panel, fix] : [panel]));
    this.first = Math.min(...this.panels.map((panel) => panel.shift - panel.lead));
    this.last = Math.max(...this.panels.map((panel) => panel.shift + panel.time), this.first + SHORTEST_SIGHT);
    [this.from, this.to] = [this.first, this.last];
    this.tabs.forEach((tab, i) => (tab.ariaPressed = this.views[i] === view));
    this.banner.replaceChildren();
    this.notes.textContent = notesOn(view, this.panels, this.data);
    listKinds(this.legend, this.panels);
    this.picture.arrange(this.panels, this.host.checked);
    this.select(null);
    this.find();
  }

  arrange() {
    this.picture.arrange(this.panels, this.host.checked);
    this.picture.draw();
  }

  look(from, length) {
    const kept = Math.min(Math.max(length, SHORTEST_SIGHT), this.last - this.first);
    this.from = Math.min(Math.max(from, this.first), this.last - kept);
    this.to = this.from + kept;
    this.picture.draw();
  }

  // The instant `at` stays where it is. It is the chosen bar's if that is in sight.
  zoom(factor, at = this.focus()) {
    const length = this.to - this.from;
    const kept = Math.max(length * factor, SHORTEST_SIGHT);
    this.look(at - ((at - this.from) * kept) / length, kept);
  }

  focus() {
    const middle = this.selected ? startOf(this.selected) + this.selected.time / 2 : NaN;
    return middle > this.from && middle < this.to ? middle : (this.from + this.to) / 2;
  }

  pan(share) {
    this.look(this.from + share * (this.to - this.from), this.to - this.from);
  }

  zoomTo(bar, widths = 3) {
    const length = Math.max(bar.time * widths, SHORTEST_SIGHT);
    this.look(startOf(bar) + (bar.time - length) / 2, length);
  }

  select(bar) {
    this.selected = bar;
    describeBar(this.details, bar, this.data, (other) => {
      this.reveal(other);
      this.picture.frame.focus({ preventScroll: true });
    });
    this.picture.draw();
  }

  // Chooses a bar, and moves or zooms only as far as it takes to see it.
  reveal(bar) {
    const NARROWEST = 4; // in pixels
    if (!bar.lane.isShown) {
      this.host.checked = true;
      this.arrange();
    }
    this.picture.scrollTo(bar);
    if (bar.time && bar.time * this.picture.scale < NARROWEST) this.zoomTo(bar, 50);
    else if (startOf(bar) > this.to || startOf(bar) + bar.time < this.from)
      this.look(startOf(bar) - (this.to - this.from) / 3, this.to - this.from);
    this.select(bar);
  }

  isLit(bar) {
    if (this.matches) return this.matches.has(bar);
    const isDimmed = bar.lane.holds === this.findingLane && bar.lane.panel.findings & (1 << this.finding);
    return this.finding < 0 || !isDimmed || isAbout(bar, this.finding);
  }

  // A bar matches if each word is in its name, its kind or one of its details.
  find() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (bar) =>
      (bar.text ??= [bar.name, bar.kind, ...bar.details.map((id) => this.data.texts[id])].join("\t").toLowerCase());
    const fits = (bar) => bar.lane.holds !== "path" && words.every((word) => textOf(bar).includes(word));
    const bars = this.view.panels.flatMap((panel) => panel.bars);
    this.matches = words.length ? new Set(bars.filter(fits).sort((a, b) => startOf(a) - startOf(b))) : null;
    this.count.textContent = this.matches ? `${this.matches.size} found` : "";
    this.picture.draw();
  }

  nextMatch(step) {
    const bars = [...(this.matches ?? [])];
    if (!bars.length) return;
    const here = bars.indexOf(this.selected);
    const place = here < 0 ? 0 : (here + step + bars.length) % bars.length;
    this.count.textContent = `${place + 1} of ${bars.length}`;
    this.reveal(bars[place]);
  }
}

const timeline = all("#timeline").map((section) => new Timeline(section))[0];
