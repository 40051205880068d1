"""How experiments reach the runner and come back, on the stand-in. Its times are no measurements."""

import unittest

from cli_case import has_disassembler
from stand_in_case import INSTRUCTIONS, StandInTest

RECOMPILE = "schema: 1\nexperiment: {0}\nchange: recompile\nreplace: {{'ret;': 'ret; // stand_in_{0}'}}\n"


@unittest.skipUnless(has_disassembler(), "no nvdisasm")
class Experiments(StandInTest):
    reads_sass = True

    def made(self, edits, *options, **settings):
        for edit in edits:
            (self.folder / f"{edit}.yaml").write_text(RECOMPILE.format(edit))
        options = ("-k", "set_cell", "-c", "1", "--metrics", INSTRUCTIONS, "--rules", self.folder, *options)
        (launch,) = self.profile("to-lift", *options, **settings).launches
        self.assertEqual(launch["status"], "measured")
        self.notes = launch["notes"]
        outcomes = {
            made["change"]: made.get("reason", "timed")
            for made in launch["experiments"] + launch["experiments_not_made"]
        }
        return {edit: outcomes[edit] for edit in edits if edit in outcomes}

    def test_one_that_faults_or_gives_another_result_costs_the_others_nothing(self):
        outcomes = self.made(["error", "off_by_one", "unchanged"], "--experiments", "yes")
        self.assertRegex(outcomes["error"], "failed")
        self.assertRegex(outcomes["off_by_one"], "does not give the program's result")
        self.assertEqual(outcomes["unchanged"], "timed")

    def test_none_are_made_unless_they_are_wanted(self):
        self.assertEqual(self.made(["unchanged"]), {})
        self.assertEqual(self.made(["unchanged"], "--experiments", "no"), {})

    def test_without_a_runner_the_launch_is_measured_all_the_same(self):
        self.assertEqual(self.made(["unchanged"], "--experiments", "yes", STAND_IN_EXCLUSIVE=1), {})
        self.assertRegex(" ".join(self.notes), "could not be tested.*exclusive mode")
