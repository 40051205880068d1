"""The remedies of `triage`, on recordings of tests/gpu/programs/torch_remedies.py and remedies.cu."""

import json

from cli_case import RECORDINGS, CliTest

PROGRAMS = RECORDINGS / "programs"
MODELS, TRAINING = PROGRAMS / "remedies.wgcap", PROGRAMS / "training.wgcap"
# The nanoseconds by which each remedy shortened an unprofiled step, on the H100 that made the recordings.
MEASURED_SAVINGS = {
    ("cnn", "channels-last"): 1.91e6,
    ("cnn", "fuse"): 3.43e6,
    ("decode", "cuda-graph"): 4.64e6,
    ("fp32", "tf32"): 4.74e6,
    ("vocabulary", "pad"): 2.27e6,
    ("backend", "attention-backend"): 1.40e6,
    ("fallback", "attention-backend"): 2.45e6,
    ("casts", "casts"): 0.524e6,
    ("chain", "fuse"): 1.74e6,
}
OWN_RULE = """
schema: 1
rule: my-relu
remedy: in-place
per_launch: true
when: program__is_relu > 0
at_stake: program__work_time
message: A ReLU of {program__work_largest_input:label}.
advice: Do it in place.
code: {pytorch: x.relu_()}
"""


class Remedies(CliTest):
    def ranked(self, *arguments):
        return json.loads(self.output("triage", *arguments, "--format", "json"))

    def remedies(self, *arguments):
        return {remedy["remedy"]: remedy for remedy in self.ranked(*arguments)["remedies"]}

    def test_each_promises_what_it_saved_within_a_third(self):
        for (model, name), saved in MEASURED_SAVINGS.items():
            with self.subTest(model, remedy=name):
                remedy = self.remedies(MODELS, "--nvtx-include", model)[name]
                self.assert_close(remedy["saves_ns"], saved, 1 / 3)
                self.assertTrue(remedy["origin"]["file"].endswith("torch_remedies.py"))
                self.assertTrue(remedy["kernels"] and remedy["code"])

    def test_the_remedies_of_cuda_programs_promise_what_they_saved_within_a_third(self):
        for mode, name, saved in (
            ("faults", "prefetch", 18.6e6),
            ("chain", "fuse", 1.07e6),
            ("allocates", "allocator", 0.69e6),
        ):
            self.assert_close(self.remedies(PROGRAMS / f"remedy-{mode}.wgcap")[name]["saves_ns"], saved, 1 / 3)

    def test_emptying_pytorchs_cache_in_each_step_is_the_first_thing_to_change(self):
        self.assertEqual(next(iter(self.remedies(MODELS, "--nvtx-include", "allocator"))), "allocator")

    def test_the_spans_are_those_of_unprofiled_steps(self):
        # The loader's step took 102 ms, and the first of its five waits comes before the GPU's first work.
        for model, unprofiled in (("cnn", 6.34e6), ("chain", 2.01e6), ("loader", 102e6 * 4 / 5)):
            totals = self.ranked(MODELS, "--nvtx-include", model)["totals"]
            self.assert_close(totals["busy_ns"] + totals["idle_ns"], unprofiled, 0.1, model)

    def test_a_model_gets_no_remedy_for_a_flaw_that_it_lacks(self):
        for model, name in (("fp32", "tf32"), ("vocabulary", "pad"), ("backend", "attention-backend")):
            self.assertEqual(list(self.remedies(MODELS, "--nvtx-include", model)), [name])
        for twin in ("launches-fixed", "pipeline"):
            self.assertEqual(self.remedies(PROGRAMS / f"{twin}.wgcap"), {})

    def test_an_odd_size_is_named_with_its_tensor_and_nobody_is_told_to_make_it_contiguous(self):
        text = " ".join(self.output("triage", MODELS, "--nvtx-include", "vocabulary").split())
        self.assertIn("The 32003x2048 operand of aten::linear has the size 32003", text)
        self.assertIn("Pad that dimension to 32008", text)
        self.assertNotIn("contiguous", text)

    def test_remedies_come_before_the_table_and_conversions_are_not_kernels_to_tune(self):
        text = self.output("triage", MODELS, "--nvtx-include", "cnn")
        self.assertLess(text.index("memory_format=torch.channels_last"), text.index("to save    total"))
        rows = self.ranked(MODELS, "--nvtx-include", "cnn")["ranking"]
        self.assertEqual(
            {bool(row["remedy"]) for row in rows if "nhwc<" in row["name"] or "nchw<" in row["name"]}, {True}
        )

    def test_savings_that_overlap_are_not_added(self):
        report = self.ranked(TRAINING)
        savings = {remedy["remedy"]: remedy["saves_ns"] for remedy in report["remedies"]}
        self.assertEqual(list(savings), ["fuse", "attention"])
        total = report["totals"]["recoverable_in_kernels_ns"] + report["totals"]["recoverable_outside_ns"]
        self.assertTrue(max(savings.values()) < total < 0.75 * sum(savings.values()), (total, savings))
        for row in report["ranking"]:
            self.assertLessEqual(row["recoverable_ns"] or 0, row["total_ns"], row["name"])

    def test_cuda_programs_get_cuda_code(self):
        for recording, name, code in (
            ("remedy-faults", "prefetch", "cudaMemPrefetchAsync"),
            ("remedy-chain", "fuse", "__device__"),
            ("remedy-allocates", "allocator", "cudaMallocAsync"),
            ("launches", "cuda-graph", "cudaGraphLaunch"),
        ):
            self.assertIn(code, self.remedies(PROGRAMS / f"{recording}.wgcap")[name]["code"])

    def test_a_kernel_that_waits_for_page_faults_is_not_near_its_floor(self):
        faults = PROGRAMS / "remedy-faults.wgcap"
        (row,) = (row for row in self.ranked(faults)["ranking"] if row["kind"] == "kernel")
        self.assertEqual((row["cause"], row["remedy"]), ("page faults", "prefetch"))
        self.assertIn("page faults", " ".join(self.output("report", faults, "-c", "1").split()))

    def test_a_remedy_of_ones_own(self):
        folder = self.temporary_folder()
        (folder / "rule.yaml").write_text(OWN_RULE)
        (folder / "metric.yaml").write_text("schema: 1\nmetrics: {program__is_relu: {operator: '^aten::relu$'}}\n")
        remedy = self.remedies(MODELS, "--nvtx-include", "cnn", "--rules", folder)["in-place"]
        self.assertEqual((remedy["message"], remedy["code"]), ("A ReLU of 128x256x56x56.", "x.relu_()"))
        (folder / "metric.yaml").write_text("schema: 1\nmetrics: {program__is_relu: {operator: '(relu'}}\n")
        self.assert_refused(["triage", MODELS, "--rules", folder], "metric.yaml:2")
        (folder / "metric.yaml").unlink()
        (folder / "rule.yaml").write_text(OWN_RULE.replace("at_stake", "estimate"))
        self.assert_refused(["triage", MODELS, "--rules", folder], "needs 'at_stake'")
