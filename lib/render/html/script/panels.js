// The timeline's data, from html/timeline.c. A view is a stack of panels: the ranks of a job, or two
// runs. A panel has lanes, and a lane has bars. Times are nanoseconds.

function readBar(numbers, lane, texts) {
  const [start = 0, time = 0, name = 0, kind = 0, depth = 0, link = 0, findings = 0] = numbers;
  const [count, busy = 0, ...details] = numbers.slice(7);
  return {
    lane, start, time, depth, link, findings, busy, details,
    name: texts[name], kind: texts[kind], count: count || 1, sources: [],
  };
}

// A bar's link is its launch, the event that ends its gap, or the one that the critical path is in.
function linkBars(panel) {
  for (const bar of panel.bars) {
    bar.link = panel.bars[bar.link - 1];
    if (bar.lane.holds === "stream") bar.link?.sources.push(bar);
    if (bar.lane.holds !== "path" || bar.link?.name !== bar.name) continue;
    bar.link.isCritical = true;
    if (bar.link.lane.holds === "stream") bar.work = bar.link.kind;
  }
}

function readPanel(given, texts) {
  const panel = { ...given, shift: 0 };
  for (const key of ["label", "title", "step"]) panel[key] = texts[given[key]];
  panel.lanes = given.lanes.map(({ name, holds, bars }) => {
    const lane = { panel, name: texts[name], holds: texts[holds] };
    lane.bars = bars.map((numbers) => readBar(numbers, lane, texts));
    lane.rows = lane.bars.reduce((rows, bar) => Math.max(rows, bar.depth + 1), 1);
    return lane;
  });
  panel.bars = panel.lanes.flatMap((lane) => lane.bars);
  panel.findings = panel.fix < 0 ? panel.bars.reduce((bits, bar) => bits | bar.findings, 0) : 0;
  linkBars(panel);
  return panel;
}

// Ranks share a clock if their steps overlap on it. Otherwise each starts at zero, as two runs do.
function alignPanels(view) {
  const first = Math.min(...view.panels.map((panel) => panel.origin));
  const longest = Math.max(...view.panels.map((panel) => panel.time));
  view.sharesClock = view.panels.every((panel) => !panel.isRun && panel.origin - first < longest);
  for (const panel of view.panels) panel.shift = view.sharesClock ? panel.origin - first : 0;
  for (const fix of view.fixes)
    fix.shift = view.panels.find((panel) => panel.label === fix.label)?.shift ?? 0;
}

function readViews({ panels, texts }) {
  const views = new Map();
  for (const panel of panels.map((given) => readPanel(given, texts))) {
    if (!views.has(panel.title)) views.set(panel.title, { title: panel.title, panels: [], fixes: [] });
    views.get(panel.title)[panel.fix < 0 ? "panels" : "fixes"].push(panel);
  }
  const recorded = [...views.values()].filter((view) => view.panels.length);
  recorded.forEach(alignPanels);
  return recorded;
}

const startOf = (bar) => bar.start + bar.lane.panel.shift;

const isAbout = (bar, finding) => Boolean((bar.findings >> finding) & 1);

// The bar that shows a finding best: its longest single event, in the panel that has its fix.
function exampleOf(finding, views) {
  const fixed = views.filter((view) => view.fixes.some((fix) => fix.fix === finding));
  for (const view of [...fixed, ...views]) {
    const fix = view.fixes.find((panel) => panel.fix === finding);
    const bars = view.panels
      .filter((panel) => !fix || panel.label === fix.label)
      .flatMap((panel) => panel.bars.filter((bar) => bar.count === 1 && isAbout(bar, finding)));
    if (bars.length) return { view, fix, bar: bars.reduce((a, b) => (b.time > a.time ? b : a)) };
  }
  return null;
}
