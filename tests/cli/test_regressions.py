"""The gate against a baseline: a pass means that everything asked for was judged."""

import json

import harness
from cli_case import BASELINE, RECORDINGS, ZOO, CliTest
from harness import DONE, NOT_MEASURED, VIOLATION

SAXPY_NS = 232032
SAXPY_TIME = r"time: \{.*\}"
CLOCK = "sm__cycles_elapsed.avg.per_second"
SHARED = "Other processes were using this GPU; times, and L2 and DRAM figures, may include their work."


def with_saxpy_timings(*factors):
    def edit(kind, record):
        if kind == "launch" and "saxpy" in record["mangled"]:
            record["timings"] = [SAXPY_NS * factor for factor in factors]

    return edit


def with_scaled_counters(kernel, factors):
    names = []

    def edit(kind, record):
        if kind == "names":
            names[:] = record
        elif kind == "launch" and kernel in record["mangled"]:
            for counter, factor in factors.items():
                record["counters"][1][names.index(counter)] *= factor

    return edit


class Times(CliTest):
    def baseline(self, share, clock_mhz=1975, spread=0.007, more=""):
        time = (
            f"time: {{ns: {SAXPY_NS * share:.0f}, spread: {spread}, clock_mhz: {clock_mhz}, cache_control: all{more}}}"
        )
        return self.edited_baseline("saxpy", SAXPY_TIME, time)

    def check(self, baseline, *arguments, code, capture=ZOO):
        return self.output("check", capture, "-k", "saxpy", "--baseline", baseline, *arguments, code=code)

    def test_a_gap_in_the_clocks_switches_nothing_off(self):
        for clock in (1887, 2066):
            self.assertIn("Duration rose", self.check(self.baseline(1 / 3, clock), code=VIOLATION))
            self.check(self.baseline(1, clock), code=DONE)

    def test_a_lower_clock_excuses_its_share_and_no_more(self):
        self.check(self.baseline(1 / 1.25), code=VIOLATION)
        self.check(self.baseline(1 / 1.25, clock_mhz=1975 * 1.25), code=DONE)
        self.check(self.baseline(1 / 1.5, clock_mhz=1975 * 1.25), code=VIOLATION)

    def test_more_cycles_at_a_higher_clock_are_unmeasured_on_a_shared_gpu_only(self):
        def share(kind, record):
            if kind == "launch":
                record["notes"] = [SHARED]

        baseline = self.baseline(1, clock_mhz=1975 / 1.2)
        self.check(baseline, code=DONE)
        self.assertIn("more cycles", self.check(baseline, code=NOT_MEASURED, capture=self.edited_zoo(share)))
        # It is the same if the GPU was shared when the baseline was written.
        self.check(self.baseline(1, clock_mhz=1975 / 1.2, more=", gpu: shared"), code=NOT_MEASURED)
        self.check(baseline, "--update-baseline", code=DONE, capture=self.edited_zoo(share))
        self.assertIn("gpu: shared", baseline.read_text())

    def test_an_update_replaces_a_clock_that_cannot_be_trusted(self):
        baseline = self.baseline(1, clock_mhz=1000)
        self.check(baseline, code=NOT_MEASURED)
        self.check(baseline, "--update-baseline", code=DONE)
        self.check(baseline, code=DONE)

    def test_one_interrupted_pass_is_no_lower_clock(self):
        capture = self.edited_zoo(with_scaled_counters("saxpy", {"gpu__time_duration.sum": 2, CLOCK: 0.5}))
        self.check(self.baseline(1), code=DONE, capture=capture)
        self.assertIn("Duration rose", self.check(self.baseline(0.8), code=VIOLATION, capture=capture))

    def test_a_kernel_on_the_edge_of_a_warning_does_not_fail_by_chance(self):
        kernel = "copy_strided"

        def check(factor, *options):
            capture = self.edited_zoo(with_scaled_counters(kernel, {"gpu__time_duration.sum": factor}))
            return harness.warpgauge("check", capture, "-k", kernel, *options).code

        passes, fails = 0.05, 1
        while fails / passes > 1.02:
            middle = (passes + fails) / 2
            passes, fails = (passes, middle) if check(middle) == VIOLATION else (middle, fails)
        self.assertEqual((check(passes), check(fails)), (DONE, VIOLATION))
        for written_at, expected in ((passes, DONE), (passes / 1.1, VIOLATION)):
            baseline = ("--baseline", self.temporary_folder() / "baseline.yaml")
            self.assertEqual(check(written_at, *baseline, "--update-baseline"), DONE)
            self.assertEqual(check(fails, *baseline), expected)

    def test_one_outlier_hides_nothing(self):
        capture = self.edited_zoo(with_saxpy_timings(1, 1, 1.001, 1, 9))
        self.check(self.baseline(0.8), code=VIOLATION, capture=capture)
        self.check(self.baseline(1), code=DONE, capture=capture)

    def test_a_wide_spread_in_the_baseline_is_capped(self):
        self.check(self.baseline(0.8, spread=0.9), code=VIOLATION)

    def test_repeats_that_cannot_tell_are_unmeasured(self):
        capture = self.edited_zoo(with_saxpy_timings(0.6, 0.7, 1, 1.3, 1.4))
        self.assertIn("its repeats vary", self.check(self.baseline(0.9), code=NOT_MEASURED, capture=capture))
        self.check(self.baseline(0.3), code=VIOLATION, capture=capture)

    def test_what_cannot_be_judged_is_unmeasured_in_every_format(self):
        other_device = self.baseline(1, more=", device: other")
        for name in ("text", "json", "sarif", "junit", "markdown", "html"):
            self.assertIn("the devices differ", self.check(other_device, "--format", name, code=NOT_MEASURED))
        self.check(other_device, "--allow-unmeasured", code=DONE)
        other_chip = self.edited_baseline("saxpy", "GH100", "GA100")
        self.assertIn("another chip (GA100)", self.check(other_chip, code=NOT_MEASURED))

    def test_a_time_can_be_left_unjudged(self):
        self.check(self.edited_baseline("saxpy", SAXPY_TIME, "time: none"), code=DONE)

    def test_a_run_of_skipped_launches_never_passes(self):
        def skip(kind, record):
            if kind == "launch":
                record.update(status="skipped", problem="It uses the heap.")

        self.output("check", self.edited_zoo(skip), "--allow-unmeasured", code=NOT_MEASURED)


class Turns(CliTest):
    """A kernel of 5 ms with 100% and 125% of its work, alone and taking turns with a busy process."""

    def said_of_time(self, before, after):
        baseline = ("--baseline", self.temporary_folder() / "baseline.yaml")
        self.output("check", RECORDINGS / "turns" / before, *baseline, "--update-baseline")
        (kernel,) = harness.warpgauge_json("check", RECORDINGS / "turns" / after, *baseline).report["kernels"]
        return [item["state"] for item in kernel["items"] if item["message"].startswith(("Duration", "Its time"))]

    def test_the_same_work_is_no_regression(self):
        for before in ("alone-100", "busy-100"):
            for after in ("alone-100", "busy-100"):
                self.assertEqual(self.said_of_time(before, after), [], (before, after))

    def test_more_work_never_passes_by_its_time(self):
        self.assertEqual(self.said_of_time("alone-100", "alone-125"), ["fails"])
        self.assertEqual(self.said_of_time("alone-100", "busy-125"), ["fails"])
        self.assertEqual(self.said_of_time("busy-100", "busy-125"), ["fails"])
        self.assertEqual(self.said_of_time("busy-100", "alone-125"), ["unmeasured"])

    def test_diff_calls_no_other_processes_turns_noise(self):
        def change(before, after):
            (kernel,) = harness.warpgauge_json("diff", *(RECORDINGS / "turns" / n for n in (before, after))).report[
                "kernels"
            ]
            return kernel["change"], kernel["summary"]

        for before, after in (("busy-100", "alone-125"), ("busy-100", "alone-100"), ("alone-100", "busy-100")):
            direction, summary = change(before, after)
            self.assertEqual(direction, "not_comparable")
            self.assertRegex(summary, r"the clock reads \d+% " + ("higher" if "busy" in before else "lower"))
        self.assertEqual(change("busy-100", "busy-100")[0], "noise")
        self.assertEqual(change("alone-100", "alone-125")[0], "slower")


class Entries(CliTest):
    def test_a_baseline_that_is_cut_inside_an_entry_is_refused(self):
        text = BASELINE.read_text()
        start = text.index("  'saxpy")
        end = text.index("}\n", start)
        for length in range(start + 4, end, 13):
            self.assert_refused(
                ["check", ZOO, "-k", "saxpy", "--baseline", self.write("b.yaml", text[:length])], "b.yaml:"
            )

    def test_a_baseline_of_other_kernels_is_a_warning(self):
        renamed = self.edited_baseline("saxpy", "^", "_old")
        for name in ("text", "json", "sarif", "junit", "markdown"):
            ran = harness.warpgauge("check", ZOO, "-k", "saxpy$", "--baseline", renamed, "--format", name)
            self.assertIn("kernels is in the baseline", ran.stdout)

    def test_a_kernel_in_a_new_shape_is_paired_by_name(self):
        reshaped = self.edited_baseline("saxpy", r"(?s)\(262144,1,1\)(.*?)ns: \d+", r"(512,1,1)\1ns: 100000")
        report = json.loads(self.output("check", ZOO, "--baseline", reshaped, "--format", "json", code=VIOLATION))
        (saxpy,) = [kernel for kernel in report["kernels"] if kernel["gate"] == "fail"]
        self.assertIn("(512,1,1)", saxpy["paired_with"])
        self.assertEqual((saxpy["added"], report["gate"]["vanished"]), (False, []))
        self.assertIn("paired by name", " ".join(report["gate"]["notes"]))

        self.output("check", ZOO, "--baseline", reshaped, "--update-baseline", "-k", "saxpy")
        self.assertEqual(reshaped.read_text().count("'saxpy"), 1)

    def test_two_old_shapes_are_not_guessed_between(self):
        entry = r"(?s)^(.*?)\(262144,1,1\)(.*?\}\n)"
        two = self.edited_baseline("saxpy", entry, r"\1(1,1,1)\2  'saxpy\1(2,1,1)\2")
        self.assertIn("added: saxpy", self.output("check", ZOO, "--baseline", two, code=NOT_MEASURED))

    def test_an_update_from_a_filtered_capture_keeps_the_other_kernels(self):
        def only_saxpy(says_so):
            def edit(kind, record):
                if kind == "run" and says_so:
                    record["filtered"] = True
                return [] if kind == "launch" and "saxpy" not in record["mangled"] else None

            return self.edited_zoo(edit)

        for says_so in (True, False):
            file = self.write("baseline.yaml", BASELINE.read_text())
            self.output("check", only_saxpy(says_so), "--baseline", file, "--update-baseline")
            self.assertEqual(file.read_text().count("chip:"), 18)

    def test_whatever_is_written_is_read(self):
        def many(kind, record):
            if kind != "launch":
                return None
            if "saxpy" not in record["mangled"]:
                return []
            return [record | {"mangled": f"kernel_{'x' * 200}_{i}", "sequence": i} for i in range(3000)]

        capture, file = self.edited_zoo(many), self.temporary_folder() / "baseline.yaml"
        self.output("check", capture, "--baseline", file, "--update-baseline", timeout=200)
        self.assertGreater(file.stat().st_size, 1 << 20)
        self.assertIn("3000 passed", self.output("check", capture, "--baseline", file, timeout=200).replace(",", ""))


class Diff(CliTest):
    def test_it_names_its_sides_and_explains_by_the_time_account(self):
        report = harness.warpgauge_json("diff", ZOO, "--pair", "transpose<0>=transpose<1>").report
        self.assertIn("zoo.wgcap", report["before"]["name"])
        (kernel,) = report["kernels"]
        self.assertEqual(
            (kernel["time_account"][0]["cause"], kernel["time_account"][0]["after_ns"]), ("bank conflicts", 0)
        )
        shown = harness.warpgauge_json("report", ZOO, "-k", "transpose").launches
        sides = [kernel[side]["duration_ns"] for side in ("before", "after")]
        self.assertEqual(sides, [launch["metrics"]["duration"] for launch in shown])

    def test_a_retuned_kernel_is_paired(self):
        def reshape(kind, record):
            if kind == "launch" and "saxpy" in record["mangled"]:
                record.update(grid=[131072, 1, 1], block=[512, 1, 1])

        text = self.output("diff", ZOO, self.edited_zoo(reshape), "-k", "saxpy|fill", env={"COLUMNS": "200"})
        self.assertIn("saxpy (262144,1,1)x(256,1,1) -> (131072,1,1)x(512,1,1)", text)
        self.assertNotIn("nly before", text)

    def test_a_large_gain_is_told_across_clocks(self):
        lower_clock = with_scaled_counters("transposeILi1", {CLOCK: 0.9})
        text = self.output("diff", self.edited_zoo(lower_clock), "--pair", "transpose<0>=transpose<1>")
        self.assertRegex(text, r"2\.24x faster, at a clock \d+% lower")
