"""The address probe against the hardware's counts, and in their place."""

import harness
from address_checks import WITH_HARDWARE_COUNTS, AddressChecks, WithoutCountersChecks
from gpu_case import PAIR_KERNELS, GpuTest, alone, launches_on_gh100, profile_of_all_pairs, program


@alone
class Patterns(AddressChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        options = (*WITH_HARDWARE_COUNTS, "--addresses", "yes", "--exclude", "scramble")
        cls.launches = launches_on_gh100(*options, "--", *program("addresses"))


@alone
class WithoutCounters(WithoutCountersChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = launches_on_gh100("--counters", "no", "--experiments", "yes", "--", PAIR_KERNELS, "all")
        cls.full = profile_of_all_pairs()[0].launches


@alone
class Gate(GpuTest):
    def test_more_work_fails_a_baseline_that_was_made_without_counters(self):
        check = ("check", "--counters", "no", "--baseline", self.temporary_folder() / "baseline.yaml")
        accepted = harness.warpgauge_json(*check, "--update-baseline", "--", *program("timed", "100"))
        self.assert_exit(accepted, harness.DONE)
        slower = harness.warpgauge_json(*check, "--", *program("timed", "125"))
        self.assert_exit(slower, harness.VIOLATION)
        self.assertEqual({kernel["gate"] for kernel in slower.report["kernels"]}, {"fail"})
