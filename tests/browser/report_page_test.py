"""Opens what `ringfire-cli report` writes in a real browser. Its argument is the path of ringfire-cli."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

SKIPPED = 77
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
FIELD = "document.querySelector('#flame input[type=search]')"
STACKS = "main;load;read 20\nmain;train;forward;matmul 30\nmain;train;backward;matmul 45\nmain;save 5\n"
HOSTILE = [
    "</script><script>window.ran=1</script>",
    "<!--<script>",
    "<img src=x onerror=window.ran=1>",
    '" onmouseover="window.ran=1" \'',
    "</title></style></td></table>&amp&#60 {0}",
    "back\\slash \u2028 ]]>",
]


def cli(*arguments, status=0):
    result = subprocess.run([PROGRAM, *arguments], capture_output=True, check=False)
    assert result.returncode == status, result.stderr
    return (result.stderr if status else result.stdout).decode()


def box(label, section="flame"):
    return f"[...document.querySelectorAll('#{section} .box')].find(b => b.textContent === {json.dumps(label)})"


class ReportPageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(CHROMIUM)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.page = self.folder / "report.html"

    def write(self, name, text):
        path = self.folder / name
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def open(self, *arguments):
        cli("report", *arguments, "-o", self.page)
        self.browser.open(self.page)

    def texts(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def share_of_width(self, label):
        return self.browser.evaluate(f"(b => b.offsetWidth / b.parentElement.offsetWidth)({box(label)})")

    def search(self, text):
        self.browser.type(FIELD, text)
        return self.texts("#flame .hits")[0]

    def assert_quiet(self):
        """The page asked for nothing but itself, and neither failed nor broke its policy."""
        self.browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        requests = [sent["request"]["url"] for sent in self.browser.reported("Network.requestWillBeSent")]
        self.assertEqual(requests, [self.page.resolve().as_uri()])
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.reported("Log.entryAdded"), [])

    def test_a_click_zooms(self):
        self.open(self.write("a.folded", STACKS))
        self.assertAlmostEqual(self.share_of_width("backward"), 0.45, delta=0.003)
        self.browser.click(box("train"))
        self.assertAlmostEqual(self.share_of_width("backward"), 45 / 75, delta=0.003)
        self.assertNotIn("load", self.texts(".box"))
        self.browser.click(box("main"))
        self.assertAlmostEqual(self.share_of_width("load"), 0.2, delta=0.003)
        self.browser.click(box("save"))
        self.browser.click("document.querySelector('#flame button')")
        self.assertAlmostEqual(self.share_of_width("save"), 0.05, delta=0.003)
        self.assert_quiet()

    def test_a_search_counts_a_stack_once_and_leads_to_its_hits(self):
        self.open(self.write("a.folded", STACKS))
        self.assertEqual(self.search("MATMUL"), "1 frame, 75.0% of all")
        self.assertEqual(self.texts(".box.hit"), ["matmul", "matmul"])
        self.browser.press("Enter")
        self.assertEqual(self.texts(".box")[-2:], ["backward", "matmul"])
        self.browser.press("Enter")
        self.assertEqual(self.texts(".box")[-2:], ["forward", "matmul"])
        self.assertEqual(self.search("ad"), "2 frames, 20.0% of all")
        self.assertEqual(self.search("All"), "No frame matches")
        self.assert_quiet()

    def test_a_chain_opens_for_a_click_and_for_a_hit(self):
        self.open(self.write("a.folded", "one;two;three;four;five;six 9\n"))
        self.assertEqual(self.texts(".box")[1:], ["▸ one … four", "five", "six"])
        self.search("three")
        self.assertEqual(self.texts(".box.hit"), ["three"])
        self.search("six")
        self.browser.click(box("▸ one … four"))
        self.assertEqual(self.texts(".box")[1:], ["one", "two", "three", "four", "five", "six"])

    def test_names_stay_text(self):
        names = [*HOSTILE, "bad \udcff\udcc3 bytes"]
        shown = [*HOSTILE, "bad \ufffd\ufffd bytes"]
        events = []
        for number, name in enumerate(names):
            event = {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 100 * number, "dur": 90}
            launch = {"args": {"correlation": number + 1, "device": 0, "stream": 7}, "ts": 100 * number + 5, "dur": 5}
            events.append({**event, "cat": "cpu_op"})
            events.append({**event, **launch, "cat": "cuda_runtime", "name": "cudaLaunchKernel"})
            events.append({**event, **launch, "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "dur": 90})
        trace = self.write("<img src=y onerror=ran=1>\"'.json", json.dumps({"traceEvents": events}, ensure_ascii=False))
        baseline = self.write("<!--.json", json.dumps({"traceEvents": events[:-3]}))
        self.open(trace, "--baseline", baseline)

        self.page.read_text(encoding="utf-8", errors="strict")
        self.assertIn("<img src=y onerror=ran=1>\"'", self.browser.evaluate("document.title"))
        cells = self.browser.evaluate("[...document.querySelectorAll('td')].map(e => e.title + e.textContent).join()")
        for name in shown:
            self.assertIn(name, self.texts("#flame .box"))
            self.assertIn(name, self.texts("#diff .box"))
            self.assertIn(name, cells)
            self.browser.point_at(box(name))
            self.assertEqual(self.texts("#flame .tip b"), [name])
        self.assertEqual(self.search("</script>"), "1 frame, 14.3% of all")
        self.assertIsNone(self.browser.evaluate("window.ran"))
        self.assertEqual(self.texts("img, [onmouseover], [onerror]"), [])
        self.assertEqual(len(self.texts("script:not([type])")), 1)
        self.assert_quiet()

    def test_the_policy_stops_other_scripts_and_files(self):
        self.open(self.write("a.folded", STACKS))
        self.write("other.js", "window.ran = 1")
        added = "<script>window.ran = 1</script><script src=other.js></script></body>"
        self.page.write_text(self.page.read_text().replace("</body>", added))
        self.browser.open(self.page)
        self.assertIsNone(self.browser.evaluate("window.ran"))
        self.assertIn("main", self.texts(".box"))
        policy = self.browser.evaluate("document.querySelector('meta[http-equiv]').content")
        self.assertTrue(policy.startswith("default-src 'none';"))

    def test_each_kind_of_capture_gets_its_sections(self):
        cases = {
            "gpu/fsdp2": ["overview", "flame", "steps", "ranks", "operators", "collectives"],
            "gpu/leak-oom-snapshot": ["overview", "flame", "memory"],
            "flight/skipped-live/pickle": ["overview", "hangs", "flame", "collectives"],
            "logs/watchdog-timeout.log": ["overview", "hangs"],
            "py-spy/raw.folded.gz": ["flame", "overview"],
            "quirks/truncated-mid-event.json": ["overview", "flame", "problems"],
        }
        for capture, sections in cases.items():
            with self.subTest(capture):
                self.open(DATA / capture)
                found = self.browser.evaluate("[...document.querySelectorAll('section')].map(s => s.id)")
                self.assertEqual(found, sections)
                self.assertEqual(bool(self.texts(".box")), "flame" in sections)
                self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= window.innerWidth"))
                self.assert_quiet()

    def test_the_findings_are_those_of_advise(self):
        for capture in (ROOT / "resources/example/straggler", DATA / "flight/skipped-live/pickle"):
            with self.subTest(capture.name):
                self.open(capture)
                findings = json.loads(cli("advise", capture, "--json"))["findings"]
                self.assertTrue(findings)
                self.assertEqual(self.texts(".card h4")[: len(findings)], [each["headline"] for each in findings])
                gains = self.texts(".gain b")
                self.assertEqual(len(gains), sum(each["gain_ns"] is not None for each in findings))
                for gain in gains:
                    self.assertIn(f"gains {gain.lstrip('−')}", cli("advise", capture))

    def test_a_baseline_adds_the_verdict_and_a_graph_of_its_own(self):
        before, after = DATA / "gpu/ddp-hook", DATA / "gpu/fsdp2"
        self.open(after, "--baseline", before)
        diff = json.loads(cli("diff", before, after, "--json"))
        self.assertTrue(self.texts("#diff .headline")[0].lower().startswith(diff["verdict"]))
        self.assertIn(self.texts("#diff h3")[0].split(" · ")[0], cli("diff", before, after))
        self.browser.type("document.querySelector('#diff input[type=search]')", "nccl")
        self.assertTrue(self.texts("#diff .box.hit"))
        self.assertEqual(self.texts("#flame .box.hit"), [])
        self.assert_quiet()

    def test_a_large_graph_stays_small_and_says_what_it_lacks(self):
        stacks = "".join(f"main;part{n % 3};leaf{n} 1\n" for n in range(30_000)) + "main;heavy 10000\n"
        self.open(self.write("a.folded", stacks))
        self.assertLess(self.page.stat().st_size, 2_000_000)
        cuts = " ".join(self.texts("#flame .cut"))
        self.assertIn("the heaviest 20,000 of 30,006 boxes", cuts)
        self.assertIn("15 of 30,005 frames", cuts)
        self.assertTrue(self.search("leaf").startswith("At least 19,994 frames"))
        self.browser.click(box("part2"))
        self.assertAlmostEqual(self.share_of_width("10,000 small frames"), 1, delta=0.003)

    def test_a_large_job_says_which_rows_it_lacks(self):
        for rank in range(40):
            step = {"ph": "X", "cat": "user_annotation", "pid": 1, "tid": 1, "dur": 100}
            events = [{**step, "name": f"ProfilerStep#{number}", "ts": 100 * number} for number in range(3)]
            info = {"rank": rank, "world_size": 40}
            self.write(f"rank{rank}.json", json.dumps({"distributedInfo": info, "traceEvents": events}))
        self.open(self.folder)
        self.assertEqual(len(self.texts("#steps tbody tr")), 30)
        self.assertIn("30 of 120 rows", self.texts("#steps .cut")[0])

    def test_colours_follow_the_scheme_but_not_on_paper(self):
        self.open(DATA / "gpu/fsdp2")
        colours = "['body', '.legend .paint'].map(s => getComputedStyle(document.querySelector(s)).backgroundColor)"
        light = self.browser.evaluate(colours)
        self.browser.emulate("dark")
        for in_dark, in_light in zip(self.browser.evaluate(colours), light, strict=True):
            self.assertNotEqual(in_dark, in_light)
        self.browser.emulate("dark", "print")
        self.assertEqual(self.browser.evaluate(colours), light)

    def test_a_report_replaces_a_report_but_no_capture(self):
        for log in (DATA / "logs").glob("*.log"):
            with self.subTest(log.name), tempfile.TemporaryDirectory() as folder:
                shutil.copy(log, folder)
                page = Path(folder) / "report.html"
                findings = json.loads(cli("advise", folder, "--json"))["findings"]
                cli("report", folder, "-o", page)
                self.assertEqual(json.loads(cli("advise", folder, "--json"))["findings"], findings)
                cli("report", folder, "-o", page)
                self.assertIn("Open it in a browser", cli("advise", page, status=1))
        stacks, other = self.write("a.folded", STACKS), self.write("b.folded", STACKS)
        self.assertIn("not replaced", cli("report", stacks, "--baseline", other, "-o", other, status=1))
        self.assertEqual(other.read_text(), STACKS)


if __name__ == "__main__":
    PROGRAM = sys.argv.pop(1)
    CHROMIUM = shutil.which("chromium")
    if not CHROMIUM:
        print("chromium is not installed, so no report was opened in a browser")
        sys.exit(1 if os.environ.get("CI") else SKIPPED)
    unittest.main()
