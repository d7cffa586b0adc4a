// The pointer and the keyboard on the timeline.

function watchPointer(timeline) {
  const { picture } = timeline;
  const { canvas } = picture;
  const barUnder = (event) => picture.barAt(event.offsetX, event.offsetY);
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, from: timeline.from, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (drag && (drag.hasMoved ||= Math.abs(event.clientX - drag.x) > 3))
      return timeline.look(drag.from - (event.clientX - drag.x) / picture.scale, timeline.to - timeline.from);
    const bar = barUnder(event);
    canvas.title = bar ? `${duration(bar.time)}: ${nameOf(bar)}` : "";
    canvas.style.cursor = bar ? "pointer" : "";
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.hasMoved) timeline.select(barUnder(event));
    drag = null;
  });
  canvas.addEventListener("pointercancel", () => (drag = null));
  canvas.addEventListener("dblclick", (event) => {
    if (timeline.selected) timeline.zoomTo(timeline.selected);
    else timeline.zoom(0.5, picture.timeAt(event.offsetX));
  });
  // A plain turn of the wheel is left to scroll the page. A pinch comes as Ctrl+wheel.
  canvas.addEventListener("wheel", (event) => {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey)
      timeline.zoom(1.01 ** Math.min(Math.max(event.deltaY, -40), 40), picture.timeAt(event.offsetX));
    else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
      timeline.pan(sideways / canvas.clientWidth);
    else return;
    event.preventDefault();
  }, { passive: false });
}

// The next bar along a row, or the nearest one in the next row up or down.
function neighbourOf(timeline, along, down) {
  const here = timeline.selected?.lane.isShown ? timeline.selected : null;
  const rows = timeline.picture.lanes
    .flatMap((lane) => Array.from({ length: lane.rows }, (_, depth) => lane.bars.filter((bar) => bar.depth === depth)))
    .filter((row) => row.length);
  const place = rows.findIndex((row) => (here ? row.includes(here) : row[0].lane.holds === "stream"));
  const row = rows[Math.max(place, 0) + (here ? down : 0)];
  if (here && along) return row[row.indexOf(here) + along];
  const at = here ? timeline.focus() : timeline.from;
  const distance = (bar) => Math.max(startOf(bar) - at, at - startOf(bar) - bar.time, 0);
  return row?.reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

function watchKeys(timeline) {
  const move = (along, down) => () => {
    const bar = neighbourOf(timeline, along, down);
    if (bar) timeline.reveal(bar);
  };
  const [closer, further] = [() => timeline.zoom(2 / 3), () => timeline.zoom(3 / 2)];
  const actions = new Map(Object.entries({
    ArrowLeft: move(-1, 0), ArrowRight: move(1, 0), ArrowUp: move(0, -1), ArrowDown: move(0, 1),
    w: closer, "+": closer, "=": closer, s: further, "-": further,
    a: () => timeline.pan(-0.2), d: () => timeline.pan(0.2),
    Enter: () => timeline.selected && timeline.zoomTo(timeline.selected),
    Escape: () => timeline.look(timeline.first, Infinity),
    "/": () => timeline.search.focus(),
  }));
  timeline.picture.frame.addEventListener("keydown", (event) => {
    const action = actions.get(event.key) ?? actions.get(event.key.toLowerCase());
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

if (timeline?.view) {
  watchPointer(timeline);
  watchKeys(timeline);
}
