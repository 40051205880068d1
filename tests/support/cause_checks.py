"""The right causes of the kernels that counters alone get wrong, whether the report is live or recorded."""

from advice_checks import finding_of
from pair_checks import warnings_of


def duration_of(launch):
    return launch["metrics"]["duration"]


def experiment_of(launch, change):
    (made,) = (made for made in launch["experiments"] if made["change"] == change and not made["one_line"])
    return made


class CauseChecks:
    """A mixin for a test case that has `launches`."""

    def kernel(self, name):
        return next(launch for launch in self.launches if name in (launch["kernel"], *launch["nvtx_ranges"]))

    def assert_cause(self, slow, fixed, rule, line, basis="measured", within=0.25):
        launch = self.kernel(slow)
        self.assertEqual(warnings_of(launch), [rule])
        finding, part = launch["findings"][0], launch["time_account"][1]
        self.assertEqual((finding["basis"], part["basis"], part["rule"]), (basis, basis, rule))
        self.assertIn(line, finding["location"]["text"])
        achieved = duration_of(launch) / duration_of(self.kernel(fixed))
        self.assertAlmostEqual(finding["estimated_speedup"] / achieved, 1, delta=within)

    def assert_harmless(self, name, rule):
        finding = finding_of(self.kernel(name), rule)
        self.assertEqual((finding["severity"], finding["basis"]), ("info", "measured"))
        self.assertRegex(finding["message"], r"But measured .*, it is (no|only \d%) faster")


class CudaCauseChecks(CauseChecks):
    """For gemv.cu, constant_table.cu and harmless_flaws.cu of tests/reference."""

    def test_a_gemv_is_told_of_its_one_byte_loads_and_not_of_its_vector(self):
        self.assert_cause("gemv0", "gemv2", "narrow-accesses", "uint8_t b = W[")
        self.assert_harmless("gemv0", "uncoalesced-global-access")

    def test_a_gemv_that_converts_each_weight_is_not_near_its_floor(self):
        # The twin also multiplies two weights at once, so the finding promises up to 38% too little (on an H200).
        self.assert_cause("gemv2", "gemvx", "costly-unpacking", "b >> 4 * i & 15", "counted", 0.45)
        launch = self.kernel("gemv2")
        self.assertNotIn("near its floor", " ".join(launch["floor_notes"]))
        self.assertRegex(finding_of(launch, "instruction-bound")["message"], r"by line: gemv.cu:45 has [78]\d%")
        self.assertLess(experiment_of(launch, "memory-alone")["duration_ns"], 0.75 * duration_of(launch))

    def test_a_table_in_constant_memory(self):
        self.assert_cause("decode_slow", "decode_fast", "divergent-constant-reads", "// costly")
        self.assertEqual(warnings_of(self.kernel("decode_fast")), [])

    def test_loads_that_lead_to_an_address_are_not_taken_out(self):
        self.assertIn("no-loads", [made["change"] for made in self.kernel("decode_slow")["experiments_not_made"]])

    def test_of_two_flaws_only_the_costly_one_warns(self):
        for job, costly, harmless in (
            ("lookup", "local-memory-traffic", "uncoalesced-global-access"),
            ("tile", "uncoalesced-global-access", "shared-bank-conflicts"),
            ("stream", "shared-bank-conflicts", "uncoalesced-global-access"),
        ):
            with self.subTest(job):
                self.assert_cause(f"{job}_both", f"{job}_without_costly", costly, "// costly")
                self.assert_harmless(f"{job}_both", harmless)


class TritonCauseChecks(CauseChecks):
    """For attention.py and ordered_atomics.py of tests/reference."""

    def test_ordered_atomics_are_told_of_their_fences(self):
        self.assert_cause("gradient_slow", "gradient_fast", "costly-fences", "# costly", within=0.35)
        self.assertIn('sem="relaxed"', self.kernel("gradient_slow")["findings"][0]["advice"])
        self.assertEqual(warnings_of(self.kernel("gradient_fast")), [])

    def test_a_first_attention_is_told_of_exp_and_of_its_mask(self):
        self.assert_cause("case first", "case exp2", "exp-for-exp2", "tl.exp(", "counted", 0.15)
        launch = self.kernel("case first")
        self.assertIn("tl.where", finding_of(launch, "mask-in-every-iteration")["location"]["text"])
        self.assertRegex(finding_of(launch, "instruction-bound")["message"], "has 29% .* has 14%")
        loads = experiment_of(launch, "no-loads")
        self.assertTrue(loads["at_most"] and 1.05 < loads["speedup"] < 1.3, loads)

    def test_no_attention_is_sent_to_larger_tiles(self):
        for case in ("case exp2", "case diagonal mask", "case tuned"):
            self.assertEqual(warnings_of(self.kernel(case)), [], case)
        masks = [part for part in self.kernel("case exp2")["time_account"] if part["cause"] == "masking"]
        self.assertEqual([part["basis"] for part in masks], ["counted"])
        self.assertNotIn("masking", [part["cause"] for part in self.kernel("case diagonal mask")["time_account"]])
