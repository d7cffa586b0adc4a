// Leads from each finding to its place in the timeline.

// The whole step stays in sight if the event can be seen in it, so that the fix can be compared.
function showFinding(finding, title, { view, fix, bar }) {
  timeline.search.value = "";
  timeline.findingLane = bar.lane.holds;
  timeline.show(view, fix, finding);
  timeline.reveal(bar);
  if (fix) timeline.picture.frame.scrollTop = fix.bottom - timeline.picture.frame.clientHeight;
  timeline.picture.scrollTo(bar);
  timeline.banner.append(
    element("span", "", `${finding + 1}. ${title}`),
    button("Zoom to it", () => timeline.zoomTo(bar)),
    button("Whole step", () => timeline.look(timeline.first, Infinity)),
    button("Clear", () => {
      timeline.show(view);
      timeline.picture.frame.focus();
    }),
  );
  timeline.section.scrollIntoView();
  timeline.picture.frame.focus({ preventScroll: true });
}

all("#findings summary").forEach((summary, finding) => {
  const example = timeline && exampleOf(finding, timeline.views);
  if (!example) return;
  const title = summary.firstChild.textContent;
  const link = Object.assign(element("a", "place", title.trim()), { href: "#timeline" });
  link.title = example.fix ? "Show it in the timeline, and the step after the fix" : "Show it in the timeline";
  link.addEventListener("click", (event) => {
    event.preventDefault();
    showFinding(finding, title, example);
  });
  summary.firstChild.replaceWith(link, " ");
});

if (all("#findings .place").length)
  all("#findings h2")[0].after(element("p", "note", "Click one to see it in the timeline, with the step as it would be after the fix."));
