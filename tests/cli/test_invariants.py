"""No report contradicts itself: what must hold for every launch of every recording."""

import functools
import re

import harness
from cli_case import RECORDINGS, CliTest

FILES = sorted(
    {
        *RECORDINGS.rglob("*.wgcap"),
        *harness.ROOT.glob("recordings/*.wgcap"),
        *harness.ROOT.glob("lessons/recordings/*.wgcap"),
    }
)


@functools.cache
def launches():
    return [
        (f"{file.name}: {launch['name']}", launch)
        for file in FILES
        for launch in harness.warpgauge_json("report", file).report.get("launches", [])
    ]


def texts_of(launch):
    of_findings = [finding[key] for finding in launch["findings"] for key in ("message", "advice")]
    return " ".join([launch["summary"], *launch["floor_notes"], *of_findings])


def warnings_of(launch):
    return [finding for finding in launch["findings"] if finding["severity"] != "info"]


class Invariants(CliTest):
    def assert_never(self, is_wrong):
        self.assertGreater(len(launches()), 500)
        self.assertEqual([(name, is_wrong(launch)) for name, launch in launches() if is_wrong(launch)], [])

    def test_no_sentence_lacks_a_value_or_has_a_meaningless_one(self):
        self.assert_never(lambda launch: re.findall(r"n/a|\de-\d+ ns|\b0\.\d+ ns|[ (]-\d", texts_of(launch)))

    def test_no_share_in_a_sentence_is_above_the_whole(self):
        self.assert_never(lambda launch: [s for s in re.findall(r"([\d.]+)%", texts_of(launch)) if float(s) > 100])

    def test_no_share_is_above_the_whole_and_no_count_is_negative(self):
        listed = self.output("list", "metrics", env={"COLUMNS": "300"})
        shares = set(re.findall(r"(?m)^(\S+) +share\b", listed)) - {"occupancy.next_step"}  # it may not fit
        self.assertGreater(len(shares), 50)
        self.assert_never(
            lambda launch: {
                name: value
                for name, value in launch["metrics"].items()
                if value is not None and (value < 0 or (name in shares and value > 1))
            }
        )

    def test_a_kernel_near_its_floor_has_no_warning_and_is_not_said_to_wait(self):
        self.assert_never(
            lambda launch: (
                "near its floor" in texts_of(launch)
                and (warnings_of(launch) or "goes into waiting" in texts_of(launch))
            )
        )
        self.assert_never(lambda launch: (launch["metrics"].get("headroom") or 2) < 1.15 and warnings_of(launch))

    def test_the_parts_add_up_and_none_is_a_crumb(self):
        def is_wrong(launch):
            parts = [part["ns"] for part in launch["time_account"]]
            return parts and (
                abs(sum(parts) - launch["metrics"]["duration"]) > 0.01 or any(ns < 0 or 0 < ns < 0.01 for ns in parts)
            )

        self.assert_never(is_wrong)

    def test_the_first_warning_has_the_largest_part_of_all_warnings(self):
        def is_wrong(launch):
            rules = [finding["rule"] for finding in warnings_of(launch)]
            parts = [part for part in launch["time_account"] if part.get("rule") in rules]
            return parts and (
                max(parts, key=lambda part: part["ns"])["rule"] != rules[0] or parts[0] != launch["time_account"][1]
            )

        self.assert_never(is_wrong)

    def test_what_is_called_measured_has_its_experiment(self):
        def is_wrong(launch):
            made = {experiment["change"] for experiment in launch["experiments"]}
            return [
                f["rule"] for f in launch["findings"] if (f["basis"] == "measured") != (f.get("experiment") in made)
            ]

        self.assert_never(is_wrong)

    def test_a_ranking_credits_no_cause_with_more_than_its_part(self):
        report = harness.warpgauge_json("triage", RECORDINGS / "programs" / "training.wgcap").report
        credited = [row for row in report["ranking"] if row["cause_ns"]]
        self.assertGreater(len(credited), 3)
        self.assertEqual([row["name"] for row in credited if row["cause_ns"] > row["recoverable_ns"] + 1], [])
        self.assertTrue(any(row["cause_ns"] < 0.8 * row["recoverable_ns"] for row in credited))
