"""The pages of tl-html in a real browser. `make test-html` runs this."""

import gzip
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import traces
from browser import Browser

SAMPLE = Path(__file__).resolve().parents[1] / "data" / "transformer.json.gz"
ATTACK = "</script><!--<img onerror=alert(1) src=x>"

# For each page, the command that makes it and the sections that it must have.
PAGES = {
    "training": (
        "tl-report -q --frames -o training.html training.json",
        "budget findings timeline ops steps roofline flame sheets",
    ),
    "serving": (
        "tl-report -q --enable-kernel-summary -o serving.html serving.json",
        "budget findings timeline ops steps roofline flame phases sheets",
    ),
    "comparison": (
        "tl-report -q --against faster.json -o comparison.html serving.json",
        "budget findings timeline sheets",
    ),
    "ranks": (
        "tl-report -q -o ranks.html rank?.json",
        "budget findings timeline steps skew sheets",
    ),
    "diff": (
        "tl-diff --timeline serving.json faster.json | tl-html -o diff.html",
        "waterfall timeline sheets",
    ),
    "collectives": (
        "tl-nccl --all2allv-heatmap rank?.json | tl-html -o collectives.html",
        "skew all-to-all sheets",
    ),
}
REPORTS = ["training", "serving", "comparison", "ranks"]

# Where the chosen bar is drawn in the window, if it is in the canvas.
CHOSEN = """(() => {
    const box = timeline.picture.boxOf(timeline.selected);
    const canvas = timeline.picture.canvas.getBoundingClientRect();
    const isInside = box && box.y > 0 && box.y + box.height <= canvas.height;
    return isInside && { ...box, x: canvas.x + box.x, y: canvas.y + box.y };
})()"""
SIGHT = "timeline.to - timeline.from"
PICTURE = "timeline.picture.canvas.toDataURL()"
OPEN = "#sheets details[open]"


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        training = gzip.decompress(SAMPLE.read_bytes()).decode()
        (cls.folder / "training.json").write_text(training.replace("Memcpy HtoD", ATTACK))
        traces.serving(ATTACK).write(cls.folder / "serving.json")
        traces.serving("silu_kernel", gemm_speed=1.5).write(cls.folder / "faster.json")
        for rank in range(8):
            traces.one_of_eight(rank, ATTACK).write(cls.folder / f"rank{rank}.json")
        for command, _ in PAGES.values():
            cls.make(command)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    @classmethod
    def make(cls, command):
        shell = ["bash", "-o", "pipefail", "-c", command]
        subprocess.run(shell, cwd=cls.folder, check=True)

    def load(self, name, **settings):
        self.page = self.folder / f"{name}.html"
        self.browser.load(self.page, **settings)
        return self.browser

    def assert_quiet(self):
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.requests(), [self.page.resolve().as_uri()])

    def tearDown(self):
        self.assert_quiet()

    def column(self, number):
        return self.browser.each(f"{OPEN} tbody tr:not([hidden]) td:nth-child({number})")

    def test_each_page_loads_quietly_and_fits_wide_and_narrow_screens(self):
        for name, (_, sections) in PAGES.items():
            for width, theme in ((1280, "light"), (390, "dark")):
                with self.subTest(page=name, width=width):
                    page = self.load(name, width=width, theme=theme)
                    wanted = sections.split()
                    found = page.each("section", "e.id")
                    self.assertEqual([id for id in found if id in wanted], wanted)
                    self.assertEqual(page.value("document.documentElement.scrollWidth"), width)
                    self.assert_quiet()
                    self.keep_picture(page.screenshot, f"{name}-{width}-{theme}")

    def keep_picture(self, take, name):
        if os.environ.get("SCREENSHOTS"):
            pictures = Path(os.environ["SCREENSHOTS"])
            pictures.mkdir(parents=True, exist_ok=True)
            take(pictures / f"{name}.png")

    def details(self):
        pairs = self.browser.each(".details dl div", "[...e.children].map(c => c.textContent)")
        return {"name": self.browser.each(".details .name")[0], **dict(pairs)}

    def search(self, text):
        self.browser.click("#timeline [type=search]")
        self.browser.type(text)
        self.browser.press("Enter")

    def test_a_click_on_each_finding_brings_its_event_into_view(self):
        for name in REPORTS:
            page = self.load(name)
            findings = page.each("#findings summary")
            self.assertEqual(len(page.each("#findings .place")), len(findings))
            for place in reversed(range(len(findings))):
                with self.subTest(page=name, finding=findings[place]):
                    page.click(f"#findings li:nth-child({place + 1}) .place")
                    box = page.value(CHOSEN)
                    self.assertTrue(box and box["width"] >= 4 and 0 < box["y"] < 880, box)
                    self.assertTrue(page.value(f"isAbout(timeline.selected, {place})"))
            self.keep_picture(page.screenshot_of_window, f"{name}-finding")
            self.assert_quiet()

    def test_a_finding_shows_its_kernel_and_the_step_after_the_fix(self):
        page = self.load("training")
        page.click("#findings .place")
        self.assertRegex(self.details()["name"], "^ncclDevKernel_AllReduce")
        before, after = page.value("timeline.panels.map(panel => panel.time)")
        impact = float(page.each("#findings .badge")[0].strip("impact %"))
        self.assertAlmostEqual(100 - 100 * after / before, impact, delta=0.5)

    def test_keys_wheel_and_drag_zoom_and_pan(self):
        for name in REPORTS:
            with self.subTest(page=name):
                page = self.load(name)
                page.click("#timeline canvas")
                whole, picture = page.value(SIGHT), page.value(PICTURE)
                page.press("w", "w")
                self.assertAlmostEqual(page.value(SIGHT) / whole, 4 / 9)
                self.assertNotEqual(page.value(PICTURE), picture)
                page.press("Escape")
                self.assertEqual(page.value(PICTURE), picture)
                page.mouse("Wheel", 700, 450, deltaX=0, deltaY=-100, modifiers=2)
                page.settle()
                self.assertLess(page.value(SIGHT), 0.8 * whole)
                start = page.value("timeline.from")
                for kind, x in (("Pressed", 700), ("Moved", 650), ("Released", 650)):
                    page.mouse(kind, x, 450, button="left")
                moved = page.value(f"(timeline.from - {start}) * timeline.picture.scale")
                self.assertAlmostEqual(moved, 50)
                self.assert_quiet()

    def test_the_search_finds_a_kernel_named_like_an_attack_and_it_stays_text(self):
        for name in [*REPORTS, "diff"]:
            with self.subTest(page=name):
                page = self.load(name)
                self.search("ONERROR=alert")
                self.assertRegex(page.each("#timeline .count")[0], r"^1 of \d+$")
                self.assertIn(ATTACK, self.details()["name"])
                self.assertTrue(page.value(CHOSEN))
                self.assertEqual(page.each("img"), [])
                self.assertEqual(page.each("script", "e.type"), ["application/json", ""])
                self.assert_quiet()

    def test_a_click_gives_shapes_rate_and_source_line_and_leads_to_the_launch(self):
        page = self.load("training")
        self.search("nvjet 32000")
        box = page.value(CHOSEN)
        page.click_at(box["x"], box["y"] - 200)
        page.click_at(box["x"] + box["width"] / 2, box["y"] + 5)
        kernel = self.details()
        self.assertRegex(kernel["name"], "^nvjet")
        self.assertIn("[1024,32000]", kernel["shapes"])
        microseconds = float(kernel["time"].removesuffix(" µs"))
        flops = 2 * 8192 * 1024 * 32000
        self.assertAlmostEqual(float(kernel["TFLOP/s"]), flops / microseconds / 1e6, delta=2)
        self.assertRegex(kernel["source line"], r"^model.py\(\d+\): forward$")
        page.click(".details button")
        self.assertEqual(self.details()["launches"], kernel["name"])

    def test_the_keyboard_walks_the_timeline_down_to_the_cause_of_idle_time(self):
        page = self.load("training")
        for _ in range(60):
            page.press("Tab")
            if page.each(".lanes:focus"):
                break
        page.press("ArrowRight")
        first = self.details()
        page.press("ArrowRight")
        self.assertNotEqual(self.details(), first)
        page.press("ArrowLeft")
        self.assertEqual(self.details(), first)
        page.press("ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(page.value("timeline.selected.lane.name"), "GPU idle")
        self.assertAlmostEqual(page.value(f"({SIGHT}) / timeline.selected.time"), 3)

    def test_the_slowest_step_is_another_view(self):
        page = self.load("serving")
        tabs = page.each("#timeline [aria-pressed]")
        self.assertEqual(tabs[:2], ["Typical step", "Slowest step"])
        typical = page.value("timeline.panels[0].time")
        page.click("#timeline [aria-pressed=false]")
        self.assertIn(page.value("timeline.panels[0].step"), ("0", "12"))
        self.assertGreater(page.value("timeline.panels[0].time"), 5 * typical)

    def test_ranks_are_stacked_on_corrected_clocks(self):
        page = self.load("ranks")
        ends = page.value("""timeline.panels.map(panel => {
            const bar = panel.bars.find(bar => bar.kind == "communication" && bar.start > 0);
            return [panel.label, startOf(bar) + bar.time]; })""")
        self.assertEqual([label for label, _ in ends], [f"rank {rank}" for rank in range(8)])
        self.assertLess(max(end for _, end in ends) - min(end for _, end in ends), 1000)
        self.assertIn("The ranks are on corrected clocks.", page.each("#timeline > .note")[0])
        self.assertEqual(len(page.each("#steps .name")), 8)

    def test_a_comparison_stacks_both_runs(self):
        for name in ("comparison", "diff"):
            panels = self.load(name).value("timeline.panels.map(p => [p.label, p.shift, p.time])")
            self.assertEqual(
                [panel[:2] for panel in panels],
                [["trace1 (serving.json)", 0], ["trace2 (faster.json)", 0]],
            )
            self.assertGreater(panels[0][2], panels[1][2])

    def test_the_budget_opens_down_to_a_kernel(self):
        page = self.load("training")
        branch = "#budget .tree"
        for choice in ("[data-kind=backward]", "[data-kind=GEMM]", ":has(details)", ""):
            branch += f" > details{choice}"
            page.click(f"{branch} > summary")
        path = page.each("#budget details[open] > summary span")
        self.assertRegex("|".join(path), r"^backward\|GEMM\|layer \d\|aten::mm$")
        self.assertTrue(page.each(f"{branch} > div span", "e.checkVisibility()")[0], path)
        self.assertRegex(page.each(f"{branch} > div span")[0], "^nvjet")

    def test_a_title_sorts_its_table_by_number_or_by_text(self):
        page = self.load("training")
        self.assertEqual(page.each(f"{OPEN} .name"), ["ops_summary"])
        original = self.column(1)
        count = page.each(f"{OPEN} th").index("Count") + 1
        counts = sorted(self.column(count), key=lambda text: int(text.replace(",", "")))
        page.click(f"{OPEN} th:nth-child({count}) button")
        self.assertEqual(self.column(count), counts[::-1])
        page.press("Enter")
        self.assertEqual(self.column(count), counts)
        page.press("Enter")
        self.assertEqual(self.column(1), original)
        page.click(f"{OPEN} th:nth-child(1) button")
        plain = [name for name in self.column(1) if "_" not in name]
        self.assertEqual(plain, sorted(plain, key=str.lower))

    def test_the_search_filters_every_sheet(self):
        page = self.load("training")
        page.press("/")
        page.type("ATEN::MM gemm")
        self.assertLessEqual({"ops_summary", "GEMM"}, set(page.each(f"{OPEN} .name")))
        self.assertNotIn("gpu_timeline", page.each(f"{OPEN} .name"))
        rows = page.each(f"{OPEN} tbody tr:not([hidden])")
        self.assertTrue(rows and all("aten::mm" in row for row in rows))
        page.press("Escape")
        self.assertEqual(page.each(f"{OPEN} .name"), ["ops_summary"])

    def test_rows_past_the_first_hundred_are_shown_sorted_and_found(self):
        self.make(r"seq 1200 | sed 's/^/row\tn\t/; 1i#sheet\tn\tx' | tl-html -o long.html")
        page = self.load("long")
        self.assertEqual(len(self.column(1)), 100)
        page.click(f"{OPEN} .button")
        self.assertEqual(len(self.column(1)), 600)
        page.click(f"{OPEN} th button")
        self.assertEqual(self.column(1)[:2], ["1,200", "1,199"])
        page.press("/")
        page.type("777")
        self.assertEqual(self.column(1), ["777"])

    def test_a_kernel_named_like_an_attack_is_text_in_the_sheets(self):
        page = self.load("serving")
        page.press("/")
        page.type(ATTACK)
        self.assertIn(ATTACK, page.each(f"{OPEN} tr:not([hidden]) td", "e.innerText"))
        self.assertEqual(page.each("img"), [])

    def test_the_flame_graph_zooms_by_pointer_and_by_keyboard(self):
        page = self.load("training")
        widths = ("#flame .frame:not(.away)", "parseFloat(e.getAttribute('width'))")
        whole = page.each(*widths)
        part = next(place for place, width in enumerate(whole) if 5 < width < 50)
        frame = f"#flame .frame:nth-child({part + 1})"
        page.click(frame)
        self.assertAlmostEqual(page.each(frame, widths[1])[0], 100)
        self.assertLess(len(page.each(*widths)), len(whole))
        page.press("Escape")
        self.assertEqual(len(page.each(*widths)), len(whole))
        page.press("ArrowUp", "ArrowDown", "Enter")
        self.assertAlmostEqual(page.each("#flame .current", widths[1])[0], 100)
        self.assertEqual(page.each("#flame .readout"), page.each("#flame .current title"))

    def test_the_keyboard_reaches_the_points_of_the_roofline(self):
        page = self.load("serving")
        for _ in range(120):
            page.press("Tab")
            if page.each("#roofline .plot:focus"):
                break
        page.press("ArrowRight")
        self.assertRegex(page.each("#roofline .readout")[0], r"^aten::mm: .* TFLOPS/s")

    def test_the_theme_follows_the_system_and_its_button(self):
        background = "getComputedStyle(document.body).backgroundColor"
        light = self.load("ranks", theme="light").value(background)
        page = self.load("ranks", theme="dark")
        self.assertNotEqual(page.value(background), light)
        page.click("#theme")
        self.assertEqual(page.value(background), light)

    def test_the_straggler_comes_first(self):
        page = self.load("collectives")
        self.assertEqual(page.each("#skew .name")[0], "rank 5, last to arrive in 100%")
        self.assertEqual(len(page.each("#all-to-all .mark")), 64)


if __name__ == "__main__":
    unittest.main(verbosity=2)
