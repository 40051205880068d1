"""The built-in rules and their estimates, on recordings of kernels/pairs."""

import re
import sys

import harness
from pair_checks import PairChecks, rules_that_can_warn, warnings_of

PAIRS = harness.ROOT / "recordings" / "pairs.wgcap"


class RecordedPairs(PairChecks, harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", PAIRS).launches

    def test_the_cause_ranks_above_its_symptoms(self):
        findings = self.group("register-limited-occupancy")[0]["findings"]
        self.assertEqual(findings[0]["rule"], "register-limited-occupancy")
        self.assertLessEqual({"low-occupancy", "long-scoreboard-dominated"}, {found["rule"] for found in findings[1:]})

    def test_the_demo_points_at_the_conflicting_load(self):
        naive, padded = harness.warpgauge_json("report", harness.ROOT / "recordings" / "demo.wgcap").launches
        self.assertEqual((warnings_of(naive), warnings_of(padded)), (["shared-bank-conflicts"], []))
        self.assertIn("= tile[x][y + k]", naive["findings"][0]["location"]["text"])


class Estimates(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.table = harness.run(sys.executable, harness.ROOT / "scripts" / "estimates", "--capture", PAIRS)

    def test_most_pairs_are_estimated_closely(self):
        self.assert_exit(self.table, harness.DONE)
        estimated = int(re.search(r"(\d+) of \d+ pairs", self.table.stdout)[1])
        self.assertGreaterEqual(estimated, 0.75 * len(rules_that_can_warn()))
        self.assertLess(float(re.search(r"median error is ([\d.]+)%", self.table.stdout)[1]), 15)

    def test_the_docs_carry_the_table(self):
        self.assert_exit(self.table, harness.DONE)
        self.assertIn(self.table.stdout, (harness.ROOT / "docs" / "estimates.md").read_text())
