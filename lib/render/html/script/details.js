// The words around the timeline: what the chosen bar is, what the colours mean, and what is missing.

const LINK_TITLES = { stream: "launched by", idle: "next event", path: "event" };
const KEYS =
  "Click an event for its details. Drag to pan; Ctrl+wheel or a double click zooms. " +
  "Keys: arrows choose, Enter zooms to it, W S A D zoom and pan, Escape shows all, / searches.";

function nameOf(bar) {
  return bar.count > 1 ? `${bar.count} merged events, the longest: ${bar.name}` : bar.name;
}

function describeBar(box, bar, data, choose) {
  if (!bar) return box.replaceChildren(element("p", "note", KEYS));
  const list = element("dl", "");
  const add = (title, value) => {
    if (!value) return;
    const pair = list.appendChild(element("div", ""));
    pair.append(element("dt", "", title), element("dd", ""));
    pair.lastChild.append(value);
  };
  const linkTo = (other) => other && button(other.name, () => choose(other));
  add("time", duration(bar.time));
  add("busy", bar.count > 1 && duration(bar.busy));
  add("start", duration(bar.start));
  add("kind", bar.kind);
  add("critical path", bar.isCritical && "yes");
  bar.details.forEach((text, i) => add(data.texts[data.details[i]], data.texts[text]));
  add(LINK_TITLES[bar.lane.holds], linkTo(bar.link));
  add(bar.sources.length > 1 ? `launches ${bar.sources.length}, first` : "launches", linkTo(bar.sources[0]));
  box.replaceChildren(element("p", "name", nameOf(bar)), list);
}

// The kinds of work and of idle time, the longest first.
function listKinds(legend, panels) {
  const times = new Map();
  for (const bar of panels.flatMap((panel) => panel.bars))
    if (bar.lane.holds === "stream" || bar.lane.holds === "idle")
      times.set(bar.kind, (times.get(bar.kind) ?? 0) + bar.time);
  const kinds = [...times.keys()].sort((a, b) => times.get(b) - times.get(a)).slice(0, 16);
  if (panels.some((panel) => panel.bars.some((bar) => bar.isCritical))) kinds.push("on the critical path");
  legend.replaceChildren();
  for (const kind of kinds) legend.appendChild(element("li", "", kind)).dataset.kind = kind;
}

function notesOn(view, panels, data) {
  const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);
  const merged = sum(panels, (panel) => sum(panel.bars, (bar) => (bar.count > 1 ? bar.count : 0)));
  const leftOut = sum(panels, (panel) => panel.leftOut);
  const clock = data.hasClocks ? "on corrected clocks" : "on their clocks as recorded";
  const spell = (count) => count.toLocaleString("en");
  return [
    view.panels.length > 1 && (view.sharesClock ? `The ranks are ${clock}.` : "Each step starts at zero."),
    merged && `This is too dense to draw in full, so ${spell(merged)} short events are merged with their neighbours; tl-fuse gives them all to Perfetto.`,
    leftOut && `${spell(leftOut)} events in deep rows or quiet lanes are left out.`,
  ].filter(Boolean).join(" ");
}
