"""The pages of tl-html in a real browser. `make test-html` runs this."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import traces
from browser import Browser

SAMPLE = Path(__file__).resolve().parents[1] / "data" / "transformer.json.gz"
ATTACK = "</script><img onerror=alert(1) src=x>"

# For each page, the command that makes it and the sections that it must have.
PAGES = {
    "training": (
        'tl-report -q --frames -o training.html "$SAMPLE"',
        "findings breakdown categories ops roofline flame timeline steps sheets",
    ),
    "serving": (
        "tl-report -q --enable-kernel-summary -o serving.html serving.json",
        "breakdown ops roofline flame timeline phases sheets",
    ),
    "comparison": (
        "tl-diff serving.json faster.json | tl-html -o comparison.html",
        "waterfall sheets",
    ),
    "ranks": (
        "tl-nccl --all2allv-heatmap rank?.json | tl-html -o ranks.html",
        "skew all-to-all sheets",
    ),
}
OPEN = "#sheets details[open]"


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        traces.serving(ATTACK).write(cls.folder / "serving.json")
        traces.serving("silu_kernel", gemm_speed=1.5).write(cls.folder / "faster.json")
        for rank in range(8):
            traces.one_of_eight(rank).write(cls.folder / f"rank{rank}.json")
        for command, _ in PAGES.values():
            cls.make(command)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    @classmethod
    def make(cls, command):
        environment = {**os.environ, "SAMPLE": str(SAMPLE)}
        shell = ["bash", "-o", "pipefail", "-c", command]
        subprocess.run(shell, cwd=cls.folder, env=environment, check=True)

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
                    if os.environ.get("SCREENSHOTS"):
                        pictures = Path(os.environ["SCREENSHOTS"])
                        pictures.mkdir(parents=True, exist_ok=True)
                        page.screenshot(pictures / f"{name}-{width}-{theme}.png")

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

    def test_a_kernel_named_like_an_attack_is_text(self):
        page = self.load("serving")
        page.press("/")
        page.type(ATTACK)
        self.assertIn(ATTACK, page.each(f"{OPEN} tr:not([hidden]) td", "e.innerText"))
        self.assertEqual(page.each("img"), [])
        self.assertEqual(len(page.each("script")), 1)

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
        for _ in range(60):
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
        page = self.load("ranks")
        self.assertEqual(page.each("#skew .name")[0], "rank 5, last to arrive in 100%")
        self.assertEqual(len(page.each("#all-to-all .mark")), 64)


if __name__ == "__main__":
    unittest.main(verbosity=2)
