"""One run over every flawed kernel and fixed twin of kernels/pairs."""

import unittest

import harness
from gpu_case import GpuTest, alone, profile_of_all_pairs
from pair_checks import PairChecks, rules_that_can_warn


@alone
class Pairs(PairChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.profiled, _ = profile_of_all_pairs()
        cls.launches = cls.profiled.launches
        if cls.profiled.report["device"]["chip"] != "GH100":
            raise unittest.SkipTest("the pairs are sized for GH100")

    def test_all_measured_and_results_equal(self):
        self.assert_exit(self.profiled, harness.DONE)
        equal = {line.partition(":")[0] for line in self.profiled.stdout.splitlines() if "results are equal" in line}
        self.assertEqual(equal, {"healthy", *rules_that_can_warn()})
