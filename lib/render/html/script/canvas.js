// Draws the timeline. The canvas is as tall as what is in sight, and stays put while the lanes scroll.

const AXIS = 24; // heights in pixels
const HEADING = 22;
const LANE_GAP = 5;
const STREAM_ROW = 24;
const USUAL_ROW = 15;
const THINNEST = 0.3; // a bar that is thinner still leaves a trace
const MOST_ARROWS = 40;

function headingOf(panel, recorded) {
  const step = panel.step ? `step ${panel.step}` : "whole trace";
  if (panel.fix < 0) return `${[panel.label, step].filter(Boolean).join(", ")}: ${duration(panel.time)}`;
  const change = (100 * (panel.time / recorded.time - 1)).toFixed(1).replace("-", "−");
  return `After the fix, simulated${recorded.isRun || !panel.label ? "" : " for this rank alone"}: ${duration(panel.time)} (${change}%)`;
}

class TimelineCanvas {
  constructor(timeline) {
    this.timeline = timeline;
    this.canvas = element("canvas", "");
    this.pen = this.canvas.getContext("2d");
    this.sheet = element("div", "");
    this.frame = Object.assign(element("div", "lanes"), { tabIndex: 0 });
    this.frame.setAttribute("role", "application");
    this.frame.setAttribute("aria-label", "Timeline. Arrow keys choose an event.");
    this.sheet.append(this.canvas);
    this.frame.append(this.sheet);
    const redraw = () => this.draw();
    this.frame.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.frame);
    new MutationObserver(redraw).observe(document.documentElement, { attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  }

  // Gives each panel and each lane that is shown its place. Many ranks are packed closer.
  arrange(panels, withHost) {
    this.panels = panels;
    this.lanes = [];
    const isCrowded = panels.length > 3;
    let y = AXIS;
    for (const panel of panels) {
      panel.y = y;
      y += HEADING;
      const hasGpu = panel.lanes.some((lane) => lane.holds !== "host");
      for (const lane of panel.lanes) {
        const isExtra = lane.holds === "host" || (lane.holds === "path" && isCrowded);
        lane.isShown = !isExtra || !hasGpu || withHost;
        if (!lane.isShown) continue;
        Object.assign(lane, { y, rowHeight: lane.holds === "stream" && !isCrowded ? STREAM_ROW : USUAL_ROW });
        y += lane.rows * lane.rowHeight + (isCrowded ? 1 : LANE_GAP);
        this.lanes.push(lane);
      }
      panel.bottom = y;
    }
    this.sheet.style.height = `${y}px`;
  }

  // Asking the browser for these once for each bar would take longer than drawing it.
  measure() {
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.frame;
    const left = Math.min(128, width / 4.5);
    Object.assign(this, { width, height, top, left });
    this.scale = (width - left) / (this.timeline.to - this.timeline.from);
  }

  xOf(time) {
    return this.left + (time - this.timeline.from) * this.scale;
  }

  timeAt(x) {
    return this.timeline.from + (x - this.left) / this.scale;
  }

  // In the pixels of the canvas, cut to what is in sight; null if it is beside that.
  boxOf(bar) {
    const { lane } = bar;
    const from = this.xOf(startOf(bar));
    const x = Math.max(from, this.left);
    const right = Math.min(from + bar.time * this.scale, this.width);
    if (right < x || !lane.isShown) return null;
    const y = lane.y + bar.depth * lane.rowHeight - this.top;
    return { x, y, width: Math.max(right - x, THINNEST), height: lane.rowHeight - 1 };
  }

  // A thin bar can be hit from a little way off.
  barAt(x, y) {
    const top = y + this.top;
    const lane = this.lanes.find((each) => top >= each.y && top < each.y + each.rows * each.rowHeight);
    let [best, least] = [null, 4];
    for (const bar of lane && y > AXIS ? lane.bars : []) {
      const box = bar.depth === Math.floor((top - lane.y) / lane.rowHeight) && this.boxOf(bar);
      const distance = box ? Math.max(box.x - x, x - box.x - box.width, 0) : Infinity;
      if (distance < least) [best, least] = [bar, distance];
    }
    return best;
  }

  scrollTo(bar) {
    const y = bar.lane.y + bar.depth * bar.lane.rowHeight;
    const { scrollTop, clientHeight } = this.frame;
    if (y < scrollTop + AXIS || y + bar.lane.rowHeight > scrollTop + clientHeight)
      this.frame.scrollTop = y - clientHeight / 2;
  }

  // The colours are those of the style sheet, which gives one to each kind.
  colourOf(kind) {
    if (!this.colours.has(kind)) {
      const probe = this.sheet.appendChild(element("i", ""));
      probe.dataset.kind = kind;
      this.colours.set(kind, getComputedStyle(probe).getPropertyValue("--colour"));
      probe.remove();
    }
    return this.colours.get(kind);
  }

  text(text, x, y, colour, room) {
    const { pen } = this;
    let shown = text.slice(0, Math.floor(room / 4));
    const width = pen.measureText(shown).width;
    if (width > room || shown !== text)
      shown = `${shown.slice(0, Math.max(Math.floor((shown.length * room) / Math.max(width, room)) - 2, 0))}…`;
    pen.fillStyle = colour;
    pen.fillText(shown, x, y, room);
  }

  // A merged bar is as tall as it is busy.
  drawBar(bar, box) {
    const { pen } = this;
    const width = box.width > 3 ? box.width - 0.5 : box.width;
    const busy = bar.count > 1 ? Math.min(Math.max(bar.busy / bar.time, 0.15), 1) : 1;
    const isLit = this.timeline.isLit(bar);
    pen.globalAlpha = isLit ? 1 : 0.25;
    pen.fillStyle = this.colourOf(bar.work ?? bar.kind);
    pen.fillRect(box.x, box.y + box.height * (1 - busy), width, box.height * busy);
    if (bar.isCritical && bar.lane.holds === "stream") {
      pen.fillStyle = this.inks.critical;
      pen.fillRect(box.x, box.y + box.height - 2, box.width, 2);
    }
    if (box.width < 26) return;
    const name = bar.count > 1 ? `${bar.count} merged` : bar.name.replace(/^void /, "");
    const ink = bar.lane.holds === "host" || bar.count > 1 || !isLit ? this.inks.ink : "#10151d";
    pen.globalAlpha = Math.max(pen.globalAlpha, 0.5);
    this.text(name, box.x + 3, box.y + box.height / 2 + 0.5, ink, box.width - 5);
  }

  drawLane(lane, launched) {
    const y = lane.y - this.top;
    if (y > this.height || y + lane.rows * lane.rowHeight < 0) return;
    this.text(lane.name, 8, y + lane.rowHeight / 2, this.inks.faint, this.left - 12);
    let last = null;
    for (const bar of lane.bars) {
      const box = this.boxOf(bar);
      const isCovered = box && box.y === last?.y && box.x + box.width < last.x + 2 * THINNEST;
      if (box && (!isCovered || this.timeline.matches?.has(bar))) this.drawBar(bar, (last = box));
      if (box && lane.holds === "stream" && bar.link) launched.push(bar);
    }
    this.pen.globalAlpha = 1;
  }

  drawArrow(bar, colour) {
    if (!bar.link?.lane.isShown) return;
    const { pen } = this;
    const rowOf = ({ lane, depth }) => lane.y + depth * lane.rowHeight - this.top;
    const [x0, y0] = [this.xOf(startOf(bar.link)), rowOf(bar.link) + bar.link.lane.rowHeight - 1];
    const [x1, y1] = [this.xOf(startOf(bar)), rowOf(bar)];
    pen.strokeStyle = pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1 - 5);
    pen.stroke();
    pen.fill(new Path2D(`M${x1} ${y1}l-3 -6h6z`));
  }

  // Arrows for all the kernels in sight would hide them, unless they are few.
  drawChoice(launched) {
    const { pen } = this;
    const { selected } = this.timeline;
    pen.save();
    pen.clip(new Path2D(`M${this.left} 0H1e5V1e5H${this.left}z`));
    pen.globalAlpha = 0.35;
    for (const bar of launched.length <= MOST_ARROWS ? launched : []) this.drawArrow(bar, this.inks.faint);
    pen.globalAlpha = 1;
    pen.lineWidth = 1.5;
    const ends = selected?.lane.holds === "stream" ? [selected] : (selected?.sources ?? []);
    for (const bar of ends.slice(0, MOST_ARROWS)) this.drawArrow(bar, this.inks.ink);
    const box = selected && this.boxOf(selected);
    pen.strokeStyle = this.inks.ink;
    pen.lineWidth = 2;
    if (box) pen.strokeRect(box.x - 1, box.y - 1, box.width + 2, box.height + 2);
    pen.restore();
  }

  // What lies outside the step is veiled.
  drawPanel(panel) {
    const { pen, width } = this;
    const y = panel.y - this.top;
    const edge = (time) => Math.min(Math.max(this.xOf(panel.shift + time), this.left), width);
    pen.fillStyle = this.inks.page;
    pen.fillRect(0, y, width, HEADING - 2);
    pen.globalAlpha = 0.6;
    pen.fillRect(this.left, y, edge(0) - this.left, panel.bottom - panel.y);
    pen.fillRect(edge(panel.time), y, width, panel.bottom - panel.y);
    pen.globalAlpha = 1;
    pen.font = `600 12px ${this.family}`;
    const recorded = this.panels.find((other) => other.label === panel.label);
    this.text(headingOf(panel, recorded), 8, y + HEADING / 2, this.inks[panel.fix < 0 ? "ink" : "accent"], width - 16);
    pen.font = `11px ${this.family}`;
  }

  drawAxis() {
    const { pen, width } = this;
    const least = 90 / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    pen.fillStyle = this.inks.card;
    pen.fillRect(0, 0, width, AXIS);
    for (let tick = Math.ceil(this.timeline.from / step); tick * step < this.timeline.to; tick++) {
      const x = Math.round(this.xOf(tick * step));
      this.text(tick ? duration(tick * step, step) : "0", x + 4, AXIS / 2, this.inks.faint, 84);
      pen.fillRect(x, AXIS / 4, 1, AXIS * 0.75);
    }
  }

  draw() {
    const { canvas, pen, frame } = this;
    this.measure();
    if (!this.width) return;
    const style = getComputedStyle(frame);
    const names = ["ink", "faint", "page", "card", "accent", "critical"];
    const card = this.inks?.card;
    this.inks = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    if (this.inks.card !== card) this.colours = new Map();
    this.family = style.fontFamily;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    canvas.style.height = `${this.height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${this.family}`;
    pen.textBaseline = "middle";
    const launched = [];
    for (const lane of this.lanes) this.drawLane(lane, launched);
    for (const panel of this.panels) this.drawPanel(panel);
    this.drawChoice(launched);
    this.drawAxis();
  }
}
