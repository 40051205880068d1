"""The ranking that the HTML report opens on, in headless Chromium."""

import unittest

from browser import CUT_OFF, MARKUP, PAINTED, PageTest, also_in_firefox, data_of, json_report, rendered, with_data
from cli_case import RECORDINGS, ZOO
from harness import warpgauge

PIPELINE, TRAINING, STARVED = (
    RECORDINGS / "programs" / f"{name}.wgcap" for name in ("pipeline", "training", "starved")
)


def group(index):
    return f".ranking tbody:nth-of-type({index + 1})"


def rows_of(*arguments):
    return json_report("triage", *arguments)["ranking"]


class RankingTest(PageTest):
    def figures(self, index):
        return self.page.texts(f"{group(index)} .ranked .number")

    def test_it_opens_on_the_headlines_and_rows_of_the_text_report(self):
        self.open("triage", PIPELINE)
        self.assertEqual((self.page.shows("#ranking"), self.page.shows("#launch")), (True, False))
        text = " ".join(warpgauge("triage", PIPELINE).stdout.replace("[", "").replace("]", "").split())
        headlines = self.page.texts(".headlines p")
        self.assertEqual(len(headlines), 3)
        self.assertIn(" ".join(headlines), text)
        for index in range(len(rows_of(PIPELINE))):
            words = [self.page.on(f"{group(index)} {part}", "textContent") for part in (".opener", ".cause", ".origin")]
            self.assertIn(" ".join(filter(None, self.figures(index) + words)), text)

    def test_remedies_stand_above_the_table_with_their_code(self):
        training = PIPELINE.with_name("training.wgcap")
        self.open("triage", training)
        remedies = json_report("triage", training)["remedies"]
        self.assertEqual(self.page.texts(".remedy pre"), [remedy["code"] for remedy in remedies])
        self.assertEqual(len(self.page.texts(".remedy ~ div table")), 1)

    def test_a_report_of_many_kernels_opens_on_it_and_one_of_few_does_not(self):
        for arguments, ranks in (((), True), (("-k", "transpose"), False)):
            self.open("report", ZOO, *arguments)
            self.assertEqual((self.page.shows("#ranking"), self.page.shows(".answer")), (ranks, not ranks))

    def test_the_bars_are_as_long_as_the_times_to_win(self):
        self.open("triage", PIPELINE)
        widths = self.page.evaluate("[...document.querySelectorAll('.ranked .bar span')].map(bar => bar.offsetWidth)")
        times = [row["recoverable_ns"] for row in rows_of(PIPELINE)]
        for width, time in zip(widths, times, strict=True):
            self.assertAlmostEqual(width / widths[0], (time or 0) / times[0], delta=0.02)

    def test_a_row_opens_on_its_jobs_and_each_leads_to_its_launch(self):
        index, row = next((i, row) for i, row in enumerate(rows_of(TRAINING)) if len(row["jobs"]) > 1)
        self.open("triage", TRAINING)
        self.assertEqual(self.page.texts(".job"), [])
        self.page.type_into(f"{group(index)} .opener", ["Enter"])
        self.assertEqual(self.page.texts(".job [data-title=calls]"), [str(job["calls"]) for job in row["jobs"]])
        self.assertEqual(self.page.texts(".command code"), [job["command"] for job in row["jobs"]])
        self.page.type_into(f"{group(index)} .job ~ .job .link", ["Enter"])
        self.assertEqual(self.page.texts(".answer h2 .dim"), [f"#{row['jobs'][1]['launch']}"])
        self.assertEqual((self.page.shows("#ranking"), self.page.shows(".answer")), (False, True))
        self.page.back()
        self.assertTrue(self.page.focus_is_on(".job ~ .job .link"))
        self.page.on(f"{group(index)} .opener", "click()")
        self.assertEqual(self.page.texts(".job"), [])

    def test_back_returns_to_the_row_that_was_left(self):
        rows = rows_of(TRAINING)
        self.open("triage", TRAINING)
        self.page.on(".ranking .more", "click()")
        self.assertEqual(self.page.texts(".opener"), [row["name"] for row in rows])
        self.page.type_into(f"{group(len(rows) - 1)} .link", ["Enter"])
        self.assertEqual(self.page.texts(".answer h2 .dim"), [f"#{rows[-1]['launch']}"])
        self.page.back()
        self.page.evaluate(PAINTED)
        self.assertTrue(0 < self.page.on(f"{group(len(rows) - 1)} .link", "getBoundingClientRect().top") < 900)

    def test_the_tabs_lead_to_all_launches_and_back(self):
        self.open("triage", PIPELINE)
        self.page.on("nav button:last-child", "click()")
        self.assertTrue(self.page.shows(".launches"))
        self.assertEqual(self.page.texts(".launches td.kernel"), ["decode", "rotate", "brighten", "blend"])
        self.page.on("nav button", "click()")
        self.assertEqual((self.page.shows("#ranking"), self.page.shows(".launches")), (True, False))

    def test_without_launches_it_shows_the_finding_and_what_is_missing(self):
        report = json_report("triage", STARVED)
        self.open("triage", STARVED)
        self.assertEqual(self.page.texts("nav, .ranking .link"), [])
        self.assertEqual(self.figures(1), ["n/a", "8.01 ms", "63.3%", "10", "n/a"])
        self.assertIn("has no floor", self.page.on(".ranking .notice", "textContent"))
        self.page.on(".opener", "click()")
        self.assertEqual(self.page.texts(".finding h3 + p"), [report["program_findings"][0]["message"]])
        self.assertEqual(self.page.texts(".command code"), [report["ranking"][0]["command"]])

    @also_in_firefox
    def test_a_click_selects_the_whole_command(self):
        self.open("triage", STARVED)
        self.page.on(".opener", "click()")
        box = self.page.on(".command code", "getBoundingClientRect().toJSON()")
        self.page.drag(*[(round(box["x"]) + 30, round(box["y"]) + 12)] * 2)
        self.assertEqual(self.page.evaluate("getSelection().toString()").strip(), rows_of(STARVED)[0]["command"])

    def test_other_groupings_name_their_column_and_their_kernels(self):
        row = rows_of(TRAINING, "--by", "operator")[0]
        self.open("triage", TRAINING, "--by", "operator")
        self.page.on(".opener", "click()")
        self.assertEqual(self.page.on(".ranking th", "textContent"), "operator")
        for shown, job in zip(self.page.texts(".job code"), row["jobs"], strict=True):
            self.assertIn(job["name"], shown)

    @also_in_firefox
    def test_open_rows_fit_every_width(self):
        path = self.open("triage", TRAINING)
        for width in (360, 920):
            self.page.open(path, width=width)
            self.page.on(".ranking .more", "click()")
            self.page.evaluate("document.querySelectorAll('.opener').forEach(opener => opener.click())")
            self.assertEqual(self.page.evaluate(CUT_OFF), [])
            self.assertNotRegex(self.page.on("#ranking", "innerHTML"), r"NaN|undefined|null|\[object")

    def test_names_stay_text(self):
        html = rendered("triage", STARVED, "--format", "html").stdout
        data = data_of(html)
        data["ranking"]["rows"][0].update(name=MARKUP, cause=MARKUP, origin_text=MARKUP, command=MARKUP)
        self.open_html(with_data(html, data))
        self.page.on(".opener", "click()")
        for part in (".opener", ".cause", ".origin", ".command code"):
            self.assertEqual(self.page.on(part, "textContent"), MARKUP)
        self.assert_no_markup_ran()


if __name__ == "__main__":
    unittest.main()
