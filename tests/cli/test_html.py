"""The HTML report of launches, in headless Chromium."""

import itertools
import sys
import unittest

from browser import (
    COLLISIONS,
    CUT_OFF,
    MARKUP,
    PAINTED,
    PageTest,
    also_in_firefox,
    data_of,
    json_report,
    rendered,
    with_data,
)
from cli_case import BASELINE, RECORDINGS, ZOO, edited_copy
from harness import DONE, NOT_MEASURED, VIOLATION, warpgauge

LAUNCH_ROWS = ".launches tbody tr"
LAYOUT_FLAWS = f"[...{CUT_OFF}, ...{COLLISIONS}]"
BRIGHTNESS = r"Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])"


class LaunchesPage(PageTest):
    def open_zoo(self, **view):
        return self.open("report", ZOO, fragment="#launches", **view)

    def open_kernel(self, kernel, *arguments, **view):
        return self.open("report", ZOO, "-k", kernel, "-c", "1", *arguments, **view)

    def column(self, number):
        return self.page.texts(f"{LAUNCH_ROWS} td:nth-child({number})")


class ReportTest(LaunchesPage):
    @also_in_firefox
    def test_every_launch_agrees_with_the_json_report_and_fits_a_phone(self):
        self.open_zoo(width=360)
        for launch in json_report("report", ZOO)["launches"]:
            with self.subTest(launch["name"]):
                self.page.on(f"{LAUNCH_ROWS}:nth-child({launch['id'] + 1})", "click()")
                self.assertEqual(
                    self.page.texts(".answer .kernel, .badge.verdict"), [launch["name"], launch["verdict"]]
                )
                self.assertEqual(self.page.texts(".finding h3 + p"), [found["message"] for found in launch["findings"]])
                self.assertIsNone(self.page.on("main", r"innerHTML.match(/.{0,40}(NaN|undefined|Infinity|\[object)/)"))
                self.assertEqual(self.page.evaluate(LAYOUT_FLAWS), [])

    @also_in_firefox
    def test_the_account_is_one_bar_whose_parts_are_as_long_as_their_times(self):
        command = ("report", ZOO.with_name("advice.wgcap"), "-k", "sum_slow")
        self.open(*command)
        (launch,) = json_report(*command)["launches"]
        parts = [part for part in launch["time_account"] if part["ns"] > 0.005 * launch["metrics"]["duration"]]
        widths = self.page.evaluate(
            "[...document.querySelectorAll('.account .stack span')].map(part => part.getBoundingClientRect().width)"
        )
        for part, width in zip(parts, widths, strict=True):
            self.assertAlmostEqual(width / sum(widths), part["ns"] / launch["metrics"]["duration"], delta=0.01)
        self.assertRegex(self.page.texts(".account li")[1], r"\d+ us integer division \(counted\) advice.cu:13")

    def test_figures_read_as_in_the_text_report(self):
        self.open_kernel("saxpy")
        text = " ".join(warpgauge("report", ZOO, "-k", "saxpy").stdout.split())
        titles, numbers = (self.page.texts(f".reading:not(details *) {part}") for part in ("dt", ".number"))
        rows = [row for row in zip(titles, numbers, strict=True) if row[1] != "0.0%"]  # the text folds those away
        self.assertGreater(len(rows), 50)
        self.assertEqual([row for row in rows if " ".join(row) not in text], [])

    @also_in_firefox
    def test_the_charts_show_saxpy(self):
        self.open_kernel("saxpy")
        marks = self.page.evaluate(
            "[...document.querySelectorAll('.mark')].map(mark => mark.getAttribute('aria-label'))"
        )
        self.assertEqual(
            [mark.split(":")[0] for mark in marks], ["FP32 at L1", "FP32 at L2", "FP32 at DRAM"] + 3 * ["This launch"]
        )
        self.assert_close(float(marks[2].split()[3]), 1 / 6, 0.05, "SAXPY's intensity")
        self.assertEqual(marks[-1], "This launch: 256 threads, 100.0%")
        self.assertEqual(self.page.texts('.hierarchy [data-metric="l1.bytes"]'), ["768 MiB"])
        widths = self.page.evaluate(
            "[...document.querySelectorAll('[data-section=SchedulerStats] .bar span')]"
            ".map(bar => bar.getBoundingClientRect().width)"
        )
        self.assertEqual(len(widths), 4)
        self.assertEqual(widths, sorted(set(widths), reverse=True))

    def test_sorting_and_filtering(self):
        self.open_zoo()
        launches = json_report("report", ZOO)["launches"]
        by_time = [str(launch["id"]) for launch in sorted(launches, key=lambda launch: launch["metrics"]["duration"])]
        for expected in (by_time[::-1], by_time):
            self.page.on(".launches th:nth-child(3) button", "click()")
            self.assertEqual(self.column(1), expected)
        self.page.type_into("input", "TRANSPOSE")
        self.assertEqual(self.column(2), ["transpose<1>", "transpose<0>"])
        self.page.type_into("input", " bank-conflicts")
        self.assertEqual(self.column(2), ["transpose<0>"])

    @also_in_firefox
    def test_the_keyboard_chooses_a_launch_and_reaches_a_formula(self):
        self.open("report", ZOO, fragment="#launch-1")
        self.page.on(".launches th:last-child button", "focus()")
        for key in ("Tab", "ArrowDown"):
            self.page.press(key)
        self.assertEqual(self.page.evaluate("location.hash"), "#launch-2")
        for _ in range(2):
            self.page.press("Tab")
        self.assertIn("duration = gpu__time_duration.sum", self.page.on("#tooltip", "innerText"))
        self.assertTrue(self.page.on("#tooltip", "checkVisibility()"))
        self.page.press("Escape")
        self.assertFalse(self.page.on("#tooltip", "checkVisibility()"))

    def test_source_and_sass_are_linked_and_the_producer_is_marked(self):
        self.open_kernel("saxpy")
        self.assertIn("FFMA", self.page.on(".sass [aria-current]", "textContent"))
        self.assertIn("LDG", self.page.on(".producer", "textContent"))
        self.assertIn("y[tid()] =", self.page.on(".source [aria-current]", "textContent"))
        self.page.on(".source [aria-current]", "click()")
        self.assertIn("STG", " ".join(self.page.texts(".sass [aria-current]")))
        self.page.on(".status button", "click()")
        self.assertIn("LDG", self.page.evaluate("document.activeElement.textContent"))

    @also_in_firefox
    def test_a_finding_leads_to_its_instruction(self):
        self.open_kernel("transpose")
        self.page.on(".finding .place button", "focus()")
        self.page.press("Enter")
        self.assertIn("LDS", self.page.evaluate("document.activeElement.textContent"))
        self.assertIn("beyond the ideal", self.page.on(".status", "textContent"))
        self.page.press("Escape")
        self.assertTrue(self.page.evaluate("document.activeElement.matches('.finding .place button')"))

    def test_one_key_leads_from_a_source_line_to_its_finding(self):
        self.open_kernel("transpose")
        line = self.page.on(".finding.warning .place button", "textContent").split(":")[1]
        numbers = (
            "[...document.querySelectorAll('.source tbody tr')].map(row => row.querySelector('.dim')?.textContent)"
        )
        row = self.page.evaluate(numbers).index(line)
        self.page.on(f".source tbody tr:nth-child({row + 1})", "focus()")
        self.page.press("Enter")
        self.assertIn("this line's finding", self.page.on(".back", "textContent"))
        self.page.press("Escape")
        self.assertTrue(self.page.focus_is_on("[data-rule=shared-bank-conflicts]"))

    def test_a_source_line_stands_among_the_three_on_either_side(self):
        self.open("report", RECORDINGS / "programs" / "pipeline.wgcap", "-k", "rotate", fragment="#launches")
        line = int(self.page.on(".finding .place button", "textContent").split(":")[1])
        numbers = {int(text) for text in self.page.texts(".source td.number.dim:not(.live)")}
        self.assertLessEqual(set(range(line - 3, line + 4)), numbers)

    @also_in_firefox
    def test_arrow_keys_add_nothing_to_the_history(self):
        self.open_zoo()
        self.page.on(f"{LAUNCH_ROWS}:nth-child(2)", "click()")
        self.page.on(f"{LAUNCH_ROWS}:nth-child(2)", "focus()")
        self.page.press(*["ArrowDown"] * 3)
        self.assertEqual(self.page.evaluate("location.hash"), "#launch-4")
        self.page.back()
        self.assertNotIn("#launch-", self.page.evaluate("location.hash"))

    @also_in_firefox
    def test_no_name_in_the_table_is_cut(self):
        self.open("report", RECORDINGS / "libraries.wgcap", fragment="#launches")
        cut = "[...document.querySelectorAll('.launches td.kernel')].filter(td => td.scrollWidth > td.clientWidth)"
        self.assertEqual(self.page.evaluate(f"{cut}.length"), 0)

    @also_in_firefox
    def test_the_filter_finds_origins(self):
        self.open("triage", RECORDINGS / "programs" / "training.wgcap", fragment="#launches")
        self.page.type_into(".launches input", "aten::mm")
        names = self.page.texts(f"{LAUNCH_ROWS} .kernel")
        self.assertGreater(len(names), 1)
        self.assertEqual([name for name in names if not name.startswith(("nvjet", "split"))], [])

    def test_back_returns_to_the_last_launch(self):
        self.open_zoo()
        for row in (2, 3):
            self.page.on(f"{LAUNCH_ROWS}:nth-child({row})", "click()")
        self.page.back()
        self.assertEqual(self.page.texts(".launches [aria-current] td:first-child"), ["1"])
        self.assertEqual(self.page.texts(".answer h2 .dim"), ["#1"])

    @also_in_firefox
    def test_back_returns_from_the_code_to_the_finding(self):
        path = self.open_kernel("transpose")
        self.page.on(".finding .place button", "focus()")
        self.page.press("Enter")
        address = self.page.evaluate("location.hash")
        self.page.back()
        self.assertTrue(self.page.focus_is_on(".finding .place button"))
        self.page.evaluate(PAINTED)
        self.assertGreater(self.page.evaluate("document.activeElement.getBoundingClientRect().top"), 0)
        self.page.open(path, address)
        self.assertIn("LDS", self.page.evaluate("document.activeElement.textContent"))

    def test_a_link_to_a_missing_launch_says_so(self):
        for arguments, shown in (((), "#ranking"), (("-k", "saxpy"), ".answer")):
            self.open("report", ZOO, *arguments, fragment="#launch-99")
            self.assertIn("no launch 99", self.page.on("#missing", "innerText"))
            self.assertTrue(self.page.shows(shown))

    def test_the_filter_finds_rules_of_every_severity(self):
        launches = json_report("report", ZOO)["launches"]
        rule = next(found["rule"] for launch in launches for found in launch["findings"] if found["severity"] == "info")
        self.open_zoo()
        self.page.type_into("input", rule)
        expected = [str(launch["id"]) for launch in launches if rule in [found["rule"] for found in launch["findings"]]]
        self.assertEqual(self.column(1), expected)

    @also_in_firefox
    def test_nothing_is_cut_off_and_no_labels_collide_on_wider_screens(self):
        for width, step in ((820, 5), (1280, 2)):
            self.open_zoo(width=width)
            for row in range(0, len(self.column(1)), step):
                with self.subTest(width=width, launch=row):
                    self.page.on(f"{LAUNCH_ROWS}:nth-child({row + 1})", "click()")
                    self.assertEqual(self.page.evaluate(LAYOUT_FLAWS), [])

    @also_in_firefox
    def test_the_button_turns_the_page_dark(self):
        self.open_kernel("saxpy")
        self.assertGreater(self.page.evaluate(BRIGHTNESS), 200)
        self.page.on(".theme", "click()")
        self.assertLess(self.page.evaluate(BRIGHTNESS), 50)

    def test_a_missing_value_is_shown_as_missing(self):
        path = self.temporary_folder() / "report.html"
        warpgauge(
            "report", ZOO, "-c", "1", "--metrics", "smsp__inst_issued.max", "--format", "html", "--log-file", path
        )
        self.page.open(path)
        self.assertEqual(self.page.texts("[data-section=asked] dd"), ["n/a", "smsp__inst_issued.max was not collected"])

    def test_no_match_and_skipped_launches_say_why(self):
        self.open("report", ZOO, "-k", "no_such_kernel", code=NOT_MEASURED)
        self.assertIn("No kernel matched", self.page.on(".notice", "textContent"))

        def skip(kind, record):
            if kind == "launch":
                record.update(status="skipped", problem="It uses the heap.")

        skipped = edited_copy(ZOO, self.temporary_folder() / "skipped.wgcap", skip)
        self.open("report", skipped, code=NOT_MEASURED, fragment="#launch-0")
        self.assertEqual(self.page.texts(".answer .notice"), ["skipped It uses the heap."])
        self.assertEqual(set(self.column(4)), {"skipped"})

    @also_in_firefox
    def test_names_and_source_stay_text(self):
        def add_markup(kind, record):
            if kind == "run":
                record["command"] = ["program", MARKUP]
            elif kind == "launch":
                record.update(mangled=MARKUP, notes=[MARKUP])
            elif kind == "source":
                record["lines"] = [[number, MARKUP] for number, _ in record["lines"]]

        self.open(
            "report", edited_copy(ZOO, self.temporary_folder() / "markup.wgcap", add_markup), fragment="#launches"
        )
        self.page.on(".answer .kernel", "focus()")
        for selector in ("header code", "#tooltip", ".answer", ".source"):
            self.assertIn(MARKUP, self.page.on(selector, "textContent"))
        self.assert_no_markup_ran()

    @also_in_firefox
    def test_an_exception_and_a_foreign_script_count_as_errors(self):
        html = rendered("report", ZOO, "-k", "saxpy", "-c", "1", "--format", "html").stdout
        for broken in (with_data(html, {}), html.replace("<body>", "<body><script>window.ran = 1</script>")):
            self.open_html(broken)
            self.assertFalse(self.page.evaluate(f"{PAINTED}.then(() => 'ran' in window)"))
            self.assertEqual(len(self.page.errors()), 1)

    @also_in_firefox
    def test_a_thousand_launches_open_within_two_seconds(self):
        html = rendered("report", ZOO, "--format", "html").stdout
        data = data_of(html)
        report = data["report"]
        # As in a real run, every launch has samples of its own.
        launches = list(itertools.islice(itertools.cycle(report["launches"]), 1000))
        report["profiles"] = [report["profiles"][launch["profile"]] for launch in launches]
        report["launches"] = [launch | {"id": i, "profile": i} for i, launch in enumerate(launches)]
        path = self.temporary_folder() / "page.html"
        path.write_text(with_data(html, data))

        # A busy machine gets two more tries.
        for _ in range(3):
            self.page.open(path, "#launches")
            if (time := self.page.evaluate(PAINTED)) < 2000:
                break
        print(f"1,000 launches, {path.stat().st_size / 1e6:.1f} MB: opened in {time:.0f} ms", file=sys.stderr)
        self.assertLess(time, 2000)
        self.page.open(path, "#launch-999")
        self.assertEqual(self.page.texts(".launches [aria-current] td:first-child"), ["999"])


class ChromiumOnlyTest(LaunchesPage):
    """Firefox's driver neither lists requests nor sets the preferred colours."""

    def test_the_page_loads_nothing(self):
        self.open_kernel("saxpy")
        self.assertEqual(self.page.requests(), [self.page.address])

    def test_it_follows_the_preferred_colours(self):
        self.open_kernel("saxpy")
        self.page.prefer("dark")
        self.assertLess(self.page.evaluate(BRIGHTNESS), 50)
        self.page.on(".theme", "click()")
        self.assertGreater(self.page.evaluate(BRIGHTNESS), 200)


class CheckAndDiffTest(LaunchesPage):
    @also_in_firefox
    def test_check_lists_the_failures_and_leads_to_their_launches(self):
        self.open("check", ZOO, code=VIOLATION, width=360)
        result = json_report("check", ZOO)
        failed = [kernel["name"] for kernel in result["kernels"] if kernel["gate"] == "fail"]
        self.assertIn(result["gate"]["summary"], self.page.on(".check .notice", "textContent"))
        self.assertEqual(self.page.texts(".check .entry .kernel"), failed)
        self.assertEqual(self.page.texts(".answer .kernel"), failed[:1])
        self.page.on(".check .entry:nth-child(2) .kernel", "click()")
        self.page.evaluate(PAINTED)
        self.assertEqual(self.page.texts(".answer .kernel"), failed[1:2])
        self.assertEqual(self.page.evaluate(CUT_OFF), [])

    @also_in_firefox
    def test_a_link_to_a_launch_opens_at_that_launch(self):
        pairs = ("--pair", "transpose<0>=transpose<1>", "--pair", "transpose<1>=transpose<0>")
        for arguments, code in ((("check", ZOO), VIOLATION), (("diff", ZOO, ZOO, *pairs), DONE)):
            self.open(*arguments, code=code, fragment="#launch-15", height=600)
            self.page.evaluate(PAINTED)
            self.assertEqual(self.page.texts(".answer h2 .dim"), ["#15"])
            self.assertAlmostEqual(self.page.on("#launch", "getBoundingClientRect().top"), 0, delta=20)

    @also_in_firefox
    def test_the_page_names_the_file_for_a_waiver(self):
        self.open("check", ZOO, code=VIOLATION)
        self.assertIn("in warpgauge.yaml", self.page.texts(".check .way")[0])

    @also_in_firefox
    def test_a_paired_diff_gives_a_new_finding_with_its_line_and_advice(self):
        self.open("diff", ZOO, ZOO, "--pair", "transpose<1>=transpose<0>", width=360)
        self.assertNotIn("largest change", self.page.on(".diff", "textContent"))
        self.assertRegex(self.page.on(".introduced", "textContent"), r"workloads.cu:\d+ .*Try: ")
        self.assertEqual(self.page.texts(".lines td:first-child"), [f"workloads.cu:{line}" for line in (36, 34, 37)])
        self.assertEqual(self.page.evaluate(CUT_OFF), [])

    def test_a_check_that_passes(self):
        self.open("check", ZOO, "-k", "saxpy")
        self.assertEqual(self.page.texts(".check h2 .badge"), ["passed"])
        self.assertEqual(self.page.texts(".check .entry"), [])

    def test_a_kernel_that_failed_never_says_that_it_is_clear(self):
        self.open("check", ZOO, "-k", "copy_float4")
        self.assertIn("clear", self.page.texts(".answer .badge"))
        config = self.temporary_folder() / "warpgauge.yaml"
        config.write_text("schema: 1\nbudgets: [{kernel: copy_float4, metric: duration, max: 1 us}]\n")
        slower = config.with_name("baseline.yaml")
        slower.write_text(BASELINE.read_text().replace("ns: 124768", "ns: 50000"))
        for options, says in ((("--config", config), "over its budget"), (("--baseline", slower), "--update-baseline")):
            self.open("check", ZOO, "-k", "copy_float4", *options, code=VIOLATION, width=360)
            answer = self.page.on(".answer", "textContent")
            self.assertNotIn("clear", self.page.texts(".answer .badge"))
            self.assertIn(says, answer)
            self.assertIn("kernel: '^copy_float4$'", answer)
            self.assertEqual(self.page.evaluate(CUT_OFF), [])

    def test_a_waiver_shows_with_its_reason(self):
        config = self.temporary_folder() / "warpgauge.yaml"
        config.write_text("schema: 1\nwaivers: [{rule: shared-bank-conflicts, reason: It teaches a lesson.}]\n")
        self.open("check", ZOO, "-k", "transpose", "--config", config)
        for part in (".check", ".answer"):
            self.assertIn("Waived because: It teaches a lesson.", self.page.on(part, "innerText"))

    def test_a_check_of_nothing_opens_on_the_reason_and_the_remedy(self):
        self.open("check", ZOO, "--nvtx-include", "step", code=NOT_MEASURED, height=500)
        reason = "[...document.querySelectorAll('.notice')].find(node => /does not record/.test(node.textContent))"
        self.assertIn("Measure again", self.page.evaluate(f"{reason}.textContent"))
        self.assertLess(self.page.evaluate(f"{reason}.getBoundingClientRect().bottom"), 500)

    @also_in_firefox
    def test_diff_shows_the_change_and_the_fixed_finding(self):
        self.open("diff", ZOO, "--pair", "transpose<0>=transpose<1>", width=360)
        self.assertRegex(self.page.on(".diff h3", "textContent"), r"transpose<0> -> transpose<1>2\.\d+x faster")
        self.assertRegex(self.page.on(".diff .notice", "textContent"), "^fixed .*shared-bank-conflicts")
        self.assertEqual(self.page.texts(".answer .kernel"), ["transpose<1>"])
        self.assertRegex(self.page.on(".diff", "textContent"), "Before: .*zoo.wgcap.*After: .*Time: bank conflicts")
        self.assertEqual(self.page.evaluate(CUT_OFF), [])

    def test_a_capture_does_not_differ_from_itself(self):
        self.open("diff", ZOO, ZOO)
        self.assertEqual(self.page.texts(".diff .entry"), [])
        self.page.on(".diff summary", "click()")
        self.page.evaluate(PAINTED)
        self.assertEqual(len(self.page.texts(".diff .entry")), len(self.column(1)))


if __name__ == "__main__":
    unittest.main()
