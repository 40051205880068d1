"""Recordings of the address probe, beside the counters and in their place."""

import re

import harness
from address_checks import WITH_HARDWARE_COUNTS, AddressChecks, WithoutCountersChecks
from browser import CUT_OFF, PageTest, also_in_firefox
from cli_case import RECORDINGS, CliTest, edited_copy

ADDRESSES = RECORDINGS / "addresses.wgcap"
NO_COUNTERS = RECORDINGS / "no-counters.wgcap"
PAIRS = harness.ROOT / "recordings" / "pairs.wgcap"


class Patterns(CliTest, AddressChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", ADDRESSES, *WITH_HARDWARE_COUNTS).launches


class WithoutCounters(CliTest, WithoutCountersChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", NO_COUNTERS).launches
        cls.full = harness.warpgauge_json("report", PAIRS).launches

    def test_explain_works_with_the_figures_that_the_rules_saw(self):
        text = self.output("explain", "duration.floor", NO_COUNTERS, "-k", "transpose_naive")
        self.assertRegex(text, r"duration.modelled_floor = [\d.]+ \+ 2500 = 65.9 us \(moving its bytes through DRAM\)")
        text = self.output("explain", "dram.throughput", NO_COUNTERS, "-k", "transpose_naive")
        self.assertIn("(modelled without counters)", " ".join(text.split()))

    def test_the_modelled_use_of_the_lsu_pipe_is_that_of_the_counter(self):
        def use(recording):
            text = self.output("explain", "pipe.lsu", recording, "-k", "moments_by_shuffles")
            return float(re.findall(r"([\d.]+)%", text)[-1])

        self.assert_close(use(NO_COUNTERS), use(PAIRS), 0.1)

    def test_waiting_for_loads_is_claimed_only_if_their_removal_saves_half_of_the_time(self):
        """With no minimum on the headroom, which for a tuned reduction is within the timing noise of that minimum."""
        rule = (harness.ROOT / "rules" / "few-loads-in-flight.yaml").read_text()
        lowered, edits = re.subn(r"(modelled_headroom: \{value:) [\d.]+", r"\1 1", rule)
        self.assertEqual(edits, 1)
        folder = self.write("few-loads-in-flight.yaml", lowered).parent
        launches = harness.warpgauge_json("report", NO_COUNTERS, "--rules", folder).launches
        blamed = {}
        for launch, full in zip(launches, self.full, strict=True):
            rules = {finding["rule"] for finding in launch["findings"] if finding["basis"] == "measured"}
            if rules & {"few-loads-in-flight", "long-scoreboard-dominated"}:
                blamed[launch["name"]] = full["metrics"]["stall.long_scoreboard"]
        self.assertLessEqual({"negate_one_at_a_time", "one_load_in_flight"}, set(blamed))
        self.assertEqual({name: share for name, share in blamed.items() if share <= 0.5}, {})

    def test_waiting_for_loads_is_suspected_until_the_experiment_has_run(self):
        def drop_experiments(kind, record):
            if kind == "launch":
                record.pop("experiments", None)

        capture = edited_copy(NO_COUNTERS, self.temporary_folder() / "untested.wgcap", drop_experiments)
        for kernel, rule in (
            ("negate_one_at_a_time", "few-loads-in-flight"),
            ("one_load_in_flight", "long-scoreboard-dominated"),
        ):
            text = " ".join(self.output("report", capture, "-k", kernel).split())
            self.assertRegex(text, rf"\[{rule}\][^[]*only an experiment could show what this costs")

    def test_the_gate_judges_the_rules_that_it_can_decide(self):
        checked = harness.warpgauge_json("check", NO_COUNTERS, "-k", "transpose_(naive|padded)")
        self.assert_exit(checked, harness.VIOLATION)
        self.assertEqual([kernel["gate"] for kernel in checked.report["kernels"]], ["fail", "pass"])


class Pictures(PageTest, CliTest):
    def test_the_text_draws_a_warp_before_and_after(self):
        text = " ".join(self.output("report", ADDRESSES, "-k", "^strided").split())
        self.assertIn(f"recorded {'▁' * 32} 32 sectors coalesced ████ 4 sectors", text)

    @also_in_firefox
    def test_each_lane_is_joined_to_its_bank(self):
        self.open("report", ADDRESSES, "-k", "tile", "-c", "1", width=390)
        figures = "[...document.querySelectorAll('[data-section=accesses] figure')]"
        ends = "[...figure.querySelectorAll('line')].map(line => line.getAttribute('x2'))"
        before, after = self.page.evaluate(f"{figures}.map(figure => {ends})")
        self.assertEqual((len(before), len(set(before)), len(set(after))), (32, 1, 32))
        captions = self.page.texts("[data-section=accesses] figcaption strong")
        self.assertEqual(captions, ["recorded: 32 wavefronts", "padded: 1 wavefront"])
        self.assertEqual(self.page.evaluate(CUT_OFF), [])

    def test_uneven_blocks_are_drawn_on_their_sms(self):
        self.open("report", ADDRESSES, "-k", "uneven_blocks")
        bars = "[...document.querySelectorAll('.block-times rect')]"
        widths = self.page.evaluate(f"{bars}.map(bar => bar.getBoundingClientRect().width)")
        self.assertEqual(len(widths), 132)
        self.assertGreater(widths[-1], 10 * widths[0])

    def test_the_lessons_draw_their_accesses(self):
        for lesson, unit in (("coalescing", "sectors"), ("bank-conflicts", "wavefronts")):
            self.assertRegex(self.output("lesson", lesson, "--recorded"), rf"recorded +\S+ +\d+ {unit}")
