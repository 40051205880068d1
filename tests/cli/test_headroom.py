"""Floors, time accounts and advice, on recordings."""

import re
import sys

import harness
from advice_checks import AccountChecks, CudaAdviceChecks, PythonAdviceChecks, finding_of
from cli_case import RECORDINGS, ZOO, CliTest
from pair_checks import warnings_of

ADVICE = RECORDINGS / "advice.wgcap"
FITTING = RECORDINGS / "fitting.wgcap"


def recorded(name):
    return harness.warpgauge_json("report", RECORDINGS / f"{name}.wgcap").launches


class Cuda(CudaAdviceChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("advice")

    def test_the_account_stands_under_the_name(self):
        text = self.output("report", ADVICE, "-k", "sum_slow", "--page", "summary", env={"COLUMNS": "300"})
        self.assertRegex(
            text,
            r"sum_slow .*\n  6\d\d us against a floor of about 9\d\.\d us \(6\.\dx headroom\): "
            r"\d+ us integer division \(advice.cu:13; counted\)",
        )

    def test_microseconds_do_not_rank_beside_a_millisecond(self):
        text = self.output("report", ADVICE, "--page", "summary", env={"COLUMNS": "300"})
        self.assertIn("Fix first: product_slow, for about", text)
        self.assertEqual(re.findall(r"\dx  (\w+)", text)[:3], ["product_slow", "sum_slow", "position_slow"])
        few = self.output("report", ADVICE, "-k", "^(product|sum)_", "--page", "summary", env={"COLUMNS": "300"})
        self.assertEqual(
            re.findall(r"\] (\w+)", re.search("(?m)^Fix first: (.*)", few)[1]), ["product_slow", "sum_slow"]
        )

    def test_explain_works_the_floor_out(self):
        text = self.output("explain", "duration.floor", ADVICE, "-k", "sum_slow", env={"COLUMNS": "300"})
        self.assertRegex(text, r"duration.floor = min\(6\d+, [\d.]+\)")
        self.assertRegex(text, r"duration.modelled_floor = [\d.]+ \+ 2500")
        self.assertRegex(text, r"needed.dram_bytes = min\(\d+, 268435456\)")


class Python(PythonAdviceChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("advice-python")


class FirstRelease(AccountChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("zoo") + recorded("pairs-v1")

    def test_a_copy_is_at_its_floor_and_a_conflicting_transpose_is_not(self):
        headroom = {launch["name"]: launch["metrics"]["headroom"] for launch in self.launches}
        self.assertLess(headroom["copy_float4"], 1.1)
        self.assertGreater(headroom["transpose<0>"], 2)
        self.assertEqual([launch["undecided"] for launch in self.launches if launch["undecided"]], [])


class Jobs(AccountChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("fitting") + recorded("fitting-triton")

    def kernel(self, name):
        return next(launch for launch in self.launches if launch["demangled"].startswith(name))

    def test_distinct_bytes_are_those_of_the_arguments(self):
        metrics = self.kernel("long_softmax::three_passes")["metrics"]
        self.assertEqual((metrics["launch__readable_bytes"], metrics["launch__writable_bytes"]), (2**27, 2**27))
        self.assertAlmostEqual(metrics["dram.bytes_read"] / metrics["launch__readable_bytes"], 3, delta=0.05)

    def test_a_64_bit_division_is_given_its_own_line(self):
        place = finding_of(self.kernel("bias_add::wide_index"), "integer-division")["location"]
        self.assertIn("i / width / height % channels", place["text"])

    def test_a_library_routine_is_given_the_line_that_calls_it(self):
        place = finding_of(self.kernel("black_scholes::double_literals"), "fp64-heavy")["location"]
        self.assertIn("pow(k, ", place["text"])
        moments = self.kernel("moments_whole_columns")
        self.assertIn("tl.sum(", finding_of(moments, "shared-tree-reduction")["location"]["text"])

    def test_work_that_is_the_job_passes(self):
        for name in ("philox", "hash_keys", "bitonic_sort", "black_scholes", "mandelbrot", "daxpy", "fill"):
            self.assertEqual(warnings_of(self.kernel(f"needed::{name}")), [], name)

    def test_the_docs_carry_the_figures_of_both_sets(self):
        page = (harness.ROOT / "docs" / "estimates.md").read_text()
        for name, options in (("fitting", []), ("held-out", ["--table"])):
            captures = (RECORDINGS / f"{name}{suffix}.wgcap" for suffix in ("", "-triton"))
            figures = harness.run(sys.executable, harness.ROOT / "scripts" / "jobs", *options, *captures)
            self.assert_exit(figures, harness.DONE)
            self.assertIn(figures.stdout, page)


class TwoFlaws(AccountChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("two-flaws")

    def test_scattered_stores_do_not_hide_the_divisions(self):
        launch = self.launches[0]
        self.assertLessEqual({"integer-division", "uncoalesced-global-access"}, set(warnings_of(launch)))
        self.assertEqual(launch["time_account"][1]["cause"], "integer division")

    def test_a_power_of_doubles_is_named(self):
        self.assertIn("small powers as multiplications", finding_of(self.launches[1], "fp64-heavy")["advice"])


class Libraries(AccountChecks, CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = recorded("libraries")

    def test_only_what_the_caller_chose_is_a_warning(self):
        self.assertEqual({launch["metrics"]["launch__from_library"] for launch in self.launches}, {1})
        warned = {launch["nvtx_ranges"][0]: launch for launch in self.launches if warnings_of(launch)}
        self.assertEqual(set(warned), {"library bias_add", "library transpose"})
        for launch in warned.values():
            self.assertIn("torch.compile", launch["findings"][0]["advice"])

    def test_an_unexplained_gap_names_the_busy_unit(self):
        (cast,) = (launch for launch in self.launches if launch["nvtx_ranges"] == ["library cast_bf16_fp32"])
        note = finding_of(cast, "unexplained-headroom")
        self.assertEqual(note["severity"], "info")
        self.assertIn("busiest part of memory is DRAM", note["message"])


class TensorCores(CliTest):
    @classmethod
    def setUpClass(cls):
        names = ("fitting", "fitting-triton", "libraries", "causes-python")
        cls.launches = [launch for name in names for launch in recorded(name)]

    def named(self, pattern):
        return [
            each for each in self.launches if re.search(pattern, " ".join([each["demangled"], *each["nvtx_ranges"]]))
        ]

    def test_one_job_has_one_floor(self):
        # A GEMM of 4096^3 in 16 bits: on the FMA pipe, with WMMA, with Triton's mma.sync and wgmma, and in cuBLAS.
        gemms = self.named(r"^hgemm::|job matmul_fp16|library matmul_bf16")
        attentions = self.named(r"case (first|larger tiles|exp2|diagonal mask|tuned)")
        for versions, count, spread in ((gemms, 7, 1.03), (attentions, 5, 1.1)):
            floors = [launch["metrics"]["duration.floor"] for launch in versions]
            self.assertEqual(len(floors), count)
            self.assertLess(max(floors) / min(floors), spread)

    def test_mma_sync_is_held_to_the_rate_of_wgmma(self):
        (flash,) = self.named(r"library attention_128$")
        self.assertGreater(flash["metrics"]["headroom"], 1.7)
        note = finding_of(flash, "warp-level-mma")
        self.assertEqual(note["severity"], "info")
        self.assertIn("written for Hopper", note["advice"])
        self.assertRegex(" ".join(flash["floor_notes"]), r"tensor cores alone would need 139 us .* DRAM alone 44.8 us")
        (wgmma,) = self.named("job matmul_fp16 tuned")
        self.assertNotIn("warp-level-mma", [finding["rule"] for finding in wgmma["findings"]])

    def test_a_floor_above_the_duration_is_shown(self):
        beaten = [each for each in self.launches if any("which the kernel beats" in n for n in each["floor_notes"])]
        self.assertGreater(len(beaten), 0)
        for launch in beaten:
            self.assertEqual(launch["metrics"]["headroom"], 1)


class Spills(CliTest):
    def test_the_finding_says_what_fills_the_registers(self):
        launches = harness.warpgauge_json("report", harness.ROOT / "recordings" / "pairs.wgcap").launches
        (launch,) = (each for each in launches if "register-spills" in warnings_of(each))
        text = finding_of(launch, "register-spills")["location"]["blame"]
        peak = int(re.match(r"At most (\d+) registers are live, at registers.cu:\d+: \d+ from ", text)[1])
        self.assertIn(launch["metrics"]["launch__registers_per_thread"] - peak, range(2, 8))


class OwnRules(CliTest):
    def launch(self, capture, kernel, *files):
        folder = self.temporary_folder()
        for number, text in enumerate(files):
            (folder / f"{number}.yaml").write_text("schema: 1\n" + text)
        (launch,) = harness.warpgauge_json("report", capture, "-k", kernel, "--rules", folder).launches
        return launch

    def test_formulas_range_over_instructions_and_lines(self):
        metrics = """instruction_terms:
  shuffle: {opcodes: shfl}
metrics:
  mine.shuffles: {sum_over_instructions: executed * shuffle}
  mine.wide_loads: {sum_over_instructions: threads * (opcode.LDG and modifier.128)}
  mine.densest: {largest_over_lines: mine.shuffles / work.instructions}
"""
        rule = """rule: mine
when: mine.shuffles > 0 and mine.wide_loads > 0 and mine.densest > 0.4
message: Shuffles.
location: {metric: mine.densest}
"""
        finding = finding_of(self.launch(ADVICE, "sum_fast", metrics, rule), "mine")
        threads = 2**26 // 8
        self.assertEqual(
            finding["evidence"],
            {"mine.shuffles": 5 * threads / 32, "mine.wide_loads": 2 * threads, "mine.densest": 0.5},
        )
        self.assertIn("__shfl_xor_sync", finding["location"]["text"])

    def test_mistakes_in_them_are_named(self):
        for text, says in (
            ("metrics: {a: {sum_over_instructions: exeuted}}", "did you mean 'executed'"),
            ("metrics: {a: {sum_over_instructions: opcode.LGD}}", "no 'opcode.LGD'"),
            ("metrics: {a: {sum_over_instructions: duration}}", "an instruction has no 'duration'"),
            ("metrics: {a: {largest_over_lines: 1}, b: {largest_over_lines: a}}", "ranges over lines itself"),
            ("instruction_terms: {needed: {value: 1}}", "already defined"),
            ("instruction_terms: {a: {doc: Nothing.}}", "exactly one of"),
            ("rule: a\nwhen: duration > 1\nmessage: a\nlocation: {metric: duration}", "sum_over_instructions"),
            ("rule: a\nwhen: duration > 1\nmessage: a\nadvice_for: {pytorch: a}", "library"),
        ):
            self.assert_refused(["validate", self.write("bad.yaml", "schema: 1\n" + text).parent], "bad.yaml:", says)

    def test_an_estimate_is_held_to_the_headroom_and_its_severity_kept(self):
        launch = self.launch(ZOO, "saxpy", "rule: mine\nwhen: duration > 0\nmessage: Slow.\nestimate: 291")
        finding = finding_of(launch, "mine")
        self.assertEqual(
            (finding["severity"], finding["estimated_speedup"]), ("warning", launch["metrics"]["headroom"])
        )

    def test_an_excuse_that_cannot_be_decided_leaves_the_rule_undecided(self):
        rule = "rule: mine\nwhen: duration > 0\nmessage: Slow.\nharmless: [{when: lts__t_requests.sum > 0, text: No.}]"
        launch = self.launch(ZOO, "saxpy", rule)
        self.assertEqual((warnings_of(launch), list(launch["undecided"])), ([], ["mine"]))

    def test_a_gain_of_microseconds_is_a_note(self):
        launch = self.launch(ADVICE, "tiny", "metrics: {estimate.least_gain: {value: 50000}}")
        self.assertEqual(warnings_of(launch), [])
        self.assertIn("are at stake", finding_of(launch, "small-grid")["message"])


class LaterRules(CliTest):
    def check(self, capture, kernel, baseline, *arguments, code):
        return self.output("check", capture, "-k", kernel, "--baseline", baseline, *arguments, code=code)

    def first_release_baseline(self):
        return self.write("baseline.yaml", (RECORDINGS / "zoo-baseline-v1.yaml").read_text())

    def test_they_are_shown_and_fail_only_after_an_update(self):
        baseline = self.first_release_baseline()
        text = self.check(ADVICE, "product_slow", baseline, code=harness.DONE)
        self.assertIn("[low-register-reuse]", text)
        self.assertIn("newer than the baseline", text)
        self.output("check", ZOO, "--baseline", baseline, "--update-baseline")
        self.check(ADVICE, "product_slow", baseline, code=harness.VIOLATION)

    def test_an_update_of_some_kernels_does_not_bring_them_on_the_others(self):
        baseline = self.first_release_baseline()
        self.check(ZOO, "saxpy", baseline, "--update-baseline", code=harness.DONE)
        self.check(ADVICE, "product_slow", baseline, code=harness.DONE)

    def test_they_do_not_excuse_what_failed_before(self):
        text = self.check(FITTING, "serial_statistics", self.first_release_baseline(), code=harness.VIOLATION)
        self.assertIn("[barrier-dominated]", text)
