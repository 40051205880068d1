"""Time budgets, repeated runs and rounds of counters, on the stand-in for the driver and CUPTI."""

import harness
from browser import Browser
from stand_in_case import (
    COUNTERS,
    EVERY_LAUNCH,
    OUTSIDE,
    StandInTest,
    codes,
    loaded,
    mostly_waits,
    overlap_waits,
)

load_tests = overlap_waits


class LongWork(StandInTest):
    def within(self, seconds, launches, milliseconds, *arguments):
        options = (*arguments, "--time-budget", str(seconds))
        return self.profile(
            f"launches {launches}", *options, code=harness.NOT_MEASURED, STAND_IN_KERNEL_MS=milliseconds
        )

    def test_a_budget_goes_to_the_most_telling_counters_and_the_rest_is_missing(self):
        profiled = self.within(2, 1, 400, "--set", "detailed", "--metrics", ",".join(COUNTERS))
        (launch,) = profiled.launches
        self.assertEqual((launch["status"], codes(profiled.report)), ("partial", ["time-budget"]))
        self.assertIn("some counters, instruction counts", launch["problem"])
        self.assertIsNotNone(launch["metrics"]["duration"])
        self.assertIn(COUNTERS[0], launch["missing"])
        self.assertLess(profiled.seconds, 4.5)

    def test_launches_beyond_the_budget_are_skipped(self):
        profiled = self.within(0.5, 6, 200, *EVERY_LAUNCH, "--defer", "no")
        self.assertEqual(profiled.launches[0]["status"], "partial")
        self.assertEqual(profiled.launches[-1]["status"], "skipped")
        self.assertEqual(set(codes(profiled.report)), {"time-budget"})

    def test_an_ample_budget_changes_nothing(self):
        self.assertEqual(self.seen("launches 3", "--time-budget", "100"), [10, 11, 12])

    @mostly_waits
    def test_a_log_gets_a_line_now_and_then_with_the_time_left(self):
        profiled = self.profile("launches 1", *EVERY_LAUNCH[:-1], ",".join(COUNTERS), STAND_IN_KERNEL_MS=2800)
        self.assertRegex(profiled.stderr, r"^warpgauge: increment: pass \d of 2, about \d+ s left\n$")


class SeveralRuns(StandInTest):
    def test_application_replay_merges_its_runs(self):
        self.assertEqual(self.seen("launches 2", "--replay-mode", "application"), [10, 11])

    def test_runs_that_differ_give_no_value(self):
        profiled = self.run_on(f"changes {self.folder}/marker", *EVERY_LAUNCH, "--replay-mode", "application")
        self.assert_exit(profiled, harness.NOT_MEASURED)
        self.assertEqual([loaded(launch) for launch in profiled.launches], ["skipped", "skipped"])
        self.assertEqual(set(codes(profiled.report)), {"runs-differ"})

    def test_the_last_launch_is_found_by_a_first_run(self):
        (launch,) = self.profile("launches 4", *EVERY_LAUNCH[1:], "--last").launches
        self.assertEqual(loaded(launch), 13)

    def test_launches_are_listed_without_a_replay(self):
        report = self.profile("allocations", "launches").report
        self.assertEqual({row["name"]: row["calls"] for row in report["kernels"]}, {"increment": 3, "count_call": 3})


class Rounds(StandInTest):
    RULE = """schema: 1
rule: large
when: smsp__inst_executed.sum > 57 and stand_in__a.sum + stand_in__b.sum > 117
message: '{stand_in__c.sum}'
"""

    def check(self, launches, *arguments):
        rules = self.folder / "large.yaml"
        rules.write_text(self.RULE)
        return self.profile(
            f"launches {launches}", "check", "--all-launches", "--rules", rules, *arguments, code=harness.VIOLATION
        )

    def test_only_undecided_launches_get_more_and_the_verdict_is_the_same(self):
        in_rounds, full = self.check(50), self.check(50, "-o", self.folder / "full")
        self.assertEqual([launch["passes"] for launch in in_rounds.launches], [2] * 48 + [2 + 5] * 2)
        self.assertEqual([launch["passes"] for launch in full.launches], [5] * 50)
        items, all_items = (
            [item | {"accept": ""} for item in run.report["kernels"][0]["items"]] for run in (in_rounds, full)
        )
        self.assertEqual(items, all_items)
        self.assertIn(("large", "59"), [(item["rule"], item["message"]) for item in items])

    def test_many_undecided_launches_get_only_what_they_lack(self):
        self.assertEqual([launch["passes"] for launch in self.check(100).launches], [2] * 48 + [5] * 52)

    def test_a_few_launches_get_all_at_once(self):
        self.assertEqual([launch["passes"] for launch in self.check(3).launches], [5] * 3)

    def test_the_page_of_a_live_check_has_every_counter(self):
        page, rules = self.folder / "page.html", self.write("large.yaml", self.RULE)
        options = ("--rules", rules, "--all-launches", "--format", "html", "--log-file", page)
        self.output("check", *options, "--", *self.command("scenarios", "launches", "50"), code=1, env=OUTSIDE)
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(page)
        self.assertEqual((browser.texts(".check h2 .badge"), browser.errors()), (["failed"], []))
        self.assertIn("[large]", browser.on(".check .entry", "textContent"))
        self.assertIn("5 passes", browser.on(".answer", "textContent"))

    def test_a_rule_says_what_it_lacks(self):
        capture = self.folder / "run.wgcap"
        self.profile("launches 1", "-o", capture, "--metrics", "stand_in__a.sum")
        (launch,) = harness.warpgauge_json("check", capture, "--rules", self.write("large.yaml", self.RULE)).launches
        self.assertEqual(launch["lacks"]["large"], ["smsp__inst_executed.sum", "stand_in__b.sum", "stand_in__c.sum"])
