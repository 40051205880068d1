"""`triage` on whole programs."""

import json
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
from gpu_case import LOOPBACK, TORCHRUN, GpuTest, alone, many_launches, needs, program, run_plain, script, unwrapped

SECONDS = 200


def kernel_rows(report):
    return [row for row in report["ranking"] if row["kind"] == "kernel"]


def span_of(report):
    return report["totals"]["busy_ns"] + report["totals"]["idle_ns"]


def promise_of(report, name):
    (saving,) = (remedy["saves_ns"] for remedy in report["remedies"] if remedy["remedy"] == name)
    return saving


def time_of(ran):
    return float(re.findall(r"took (\d+) ns", ran.stderr)[-1])


# Copies from pageable memory vary by a sixth from run to run.
def usual_time_of(command):
    return statistics.median(time_of(run_plain(command)) for _ in range(3))


@alone
class Cpp(GpuTest):
    def test_the_top_three_rows_gain_what_they_promise(self):
        ranked = self.profile(program("pipeline"), "triage", "--nvtx-include", "frames")
        top = ranked.report["ranking"][:3]
        self.assertEqual([row["name"] for row in top], ["copy host to device (pageable)", "rotate", "brighten"])
        self.assertEqual(top[1]["origin"]["function"], "process_frame")
        self.assertNotIn("a second time", ranked.stderr)
        gain = usual_time_of(program("pipeline")) - usual_time_of(program("pipeline", "fixed"))
        self.assert_close(span_of(ranked.report), usual_time_of(program("pipeline")), 1 / 4, "the span")
        self.assert_close(gain, sum(row["recoverable_ns"] for row in top), 1 / 3, "the gain")

    def test_one_shape_with_two_sizes_is_two_jobs(self):
        report = self.profile(program("flaws", "sizes"), "triage", "--nvtx-include", "work").report
        (row,) = kernel_rows(report)
        self.assertEqual(sorted(job["calls"] for job in row["jobs"]), [1, 20])
        self.assertEqual(sorted(job["launch"] for job in row["jobs"]), [0, 1])

    def test_a_second_run_finds_the_same_causes(self):
        ranked = self.profile(program("pipeline"), "triage", "--rerun", "--nvtx-include", "frames")
        self.assertIn("a second time", ranked.stderr)
        rows = [(row["name"], row["calls"], row["cause"]) for row in kernel_rows(ranked.report)[:2]]
        self.assertEqual(rows, [("rotate", 20, "uncoalesced accesses"), ("brighten", 20, "double precision")])

    def test_each_remedy_saves_what_it_promises_and_is_then_not_advised(self):
        for mode, name in (("faults", "prefetch"), ("chain", "fuse"), ("allocates", "allocator")):
            with self.subTest(mode):
                slow, fixed = program("remedies", mode), program("remedies", mode, "fixed")
                (remedy,) = self.profile(slow, "triage", "--nvtx-include", "work").report["remedies"]
                self.assertEqual(remedy["remedy"], name)
                self.assert_close(remedy["saves_ns"], usual_time_of(slow) - usual_time_of(fixed), 1 / 3)
                self.assertEqual(self.profile(fixed, "triage", "--nvtx-include", "work").report["remedies"], [])

    def test_copies_that_overlap_kernels_are_not_blamed_for_the_measuring(self):
        for twin, rules in (((), {"exposed-copies"}), (("fixed",), set())):
            report = self.profile(program("flaws", "exposed", *twin), "triage", "--nvtx-include", "work").report
            self.assertEqual({finding["rule"] for finding in report["program_findings"]}, rules)

    def test_a_window_of_a_server_is_reported_and_the_server_runs_on(self):
        for command in ("triage", "timeline"):
            folder = self.temporary_folder()
            window = ("--delay", "2.5", "--duration", "0.5", "--format", "json", "--log-file", folder / "report.json")
            server = program("remedies", "serves", folder / "stop")
            with harness.Process((harness.WARPGAUGE, command, *window, "--", *server)) as process:
                self.assert_exit(process.finish(), harness.DONE)
                (folder / "stop").touch()
                self.assertTrue(
                    harness.wait_until(lambda stop=folder / "stop": not stop.exists(), 5), "it has not run on"
                )
            report = (folder / "report.json").read_text()
            self.assertIn("add_one", report)
            self.assertNotIn("halve", report)


class OtherFrameworks(GpuTest):
    @needs("cupy")
    def test_a_cupy_kernel_has_the_line_that_launched_it(self):
        ran = harness.warpgauge_json("triage", "--", *script("gpu/programs/cupy_raw_kernel.py"), timeout=SECONDS)
        (origin,) = (row["origin"] for row in kernel_rows(ran.report) if row["name"] == "step")
        self.assertIn("step((8,), (128,)", Path(origin["file"]).read_text().splitlines()[origin["line"] - 1])

    @needs("cupy")
    def test_a_cupy_kernel_has_its_source_text(self):
        capture = self.temporary_folder() / "step.wgcap"
        command = script("gpu/programs/cupy_raw_kernel.py")
        self.assert_exit(
            harness.warpgauge("-k", "^step$", "-o", capture, "--", *command, timeout=SECONDS), harness.DONE
        )
        self.assertRegex(
            harness.warpgauge("report", capture, "--page", "source").stdout, r"\b4\b.*const unsigned count = min"
        )

    @needs("jax")
    def test_a_jax_kernel_has_its_operation(self):
        ran = harness.warpgauge_json("triage", "--", *script("gpu/programs/jax_fusion.py"), timeout=SECONDS)
        (row,) = kernel_rows(ran.report)
        self.assertEqual(row["origin"]["operator"], "jit(<lambda>)")


@alone
@needs("torch")
class Remedies(GpuTest):
    def triage(self, cases, *options):
        """Returns the unprofiled times, the profiled run's own figures, and each model's report."""
        models = [case.partition("+")[0] for case in cases]
        command = (*script("gpu/programs/torch_remedies.py"), *options)
        times = json.loads(run_plain((*command, "--time", *dict.fromkeys((*models, *cases))), timeout=SECONDS).stdout)
        capture = self.temporary_folder() / "models.wgcap"
        ranges = [word for model in models for word in ("--nvtx-include", model)]
        ran = harness.warpgauge_json("triage", *ranges, "-o", capture, "--", *command, *models, timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        reports = {name: harness.warpgauge_json("triage", capture, "--nvtx-include", name).report for name in models}
        return times, json.loads(ran.stdout), reports

    def test_each_saves_what_it_promises_and_the_spans_are_the_unprofiled_ones(self):
        cases = ("cnn+channels-last", "training+attention", "vocabulary+pad", "fp32+tf32", "fallback+attention-backend")
        times, _, reports = self.triage((*cases, "loader"))
        for case in cases:
            with self.subTest(case):
                model, name = case.split("+")
                self.assert_close(promise_of(reports[model], name), times[model] - times[case], 1 / 3, "the saving")
                self.assert_close(span_of(reports[model]), times[model], 0.1, "the span")
        # The first of the five waits comes before the GPU's first work.
        self.assert_close(span_of(reports["loader"]), times["loader"] * 4 / 5, 0.1, "the span with a data loader")

    def test_a_launch_bound_step_has_its_own_gaps(self):
        times, profiled, reports = self.triage(("decode+cuda-graph",), "--steps=10")
        unprofiled = times["decode"] * profiled["decode host"] / times["decode host"]
        self.assert_close(span_of(reports["decode"]), unprofiled, 1 / 4, "the span")
        saving = unprofiled - times["decode+cuda-graph"]
        self.assert_close(promise_of(reports["decode"], "cuda-graph"), saving, 1 / 3, "the saving")


@alone
@needs("torch")
class Steps(GpuTest):
    STEPS = script("gpu/programs/torch_steps.py")

    def origins(self, *arguments):
        ran = harness.warpgauge_json("triage", *arguments, timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        return [job["origin"] for row in kernel_rows(ran.report) for job in row["jobs"]]

    def test_a_range_around_the_backward_pass_has_the_forward_lines_from_its_first_launch_on(self):
        origins = self.origins("--nvtx-include", "backward", "--", *self.STEPS, "backward")
        of_layers = {origin["module"] for origin in origins if origin["backward"] == "AddmmBackward0"}
        self.assertEqual(of_layers - {"first"}, {"second"})

    def test_a_single_backward_pass_has_the_lines_of_later_ones_or_a_note(self):
        folder = self.temporary_folder()

        def triage(step):
            capture = folder / f"{step}.wgcap"
            origins = self.origins("--nvtx-include", "backward", "-o", capture, "--", *self.STEPS, "one-backward", step)
            modules = {origin["module"] for origin in origins if origin["backward"] == "AddmmBackward0"}
            return modules, "of the backward pass has no line" in unwrapped(harness.warpgauge("triage", capture).stdout)

        with ThreadPoolExecutor() as pool:
            second, last = pool.map(triage, (1, 3))
        self.assertEqual((second[0] - {"first"}, second[1]), ({"second"}, False))
        self.assertEqual(last, ({None}, True))

    def test_an_observed_range_that_follows_the_selection_prints_no_stack_trace(self):
        ran = harness.warpgauge_json("triage", "--nvtx-include", "step", "--", *self.STEPS, "goes-on", timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        self.assertNotIn("RecordFunction", ran.stderr)

    def test_the_first_launch_of_a_window_has_its_operator(self):
        origins = self.origins("--delay", "9", "--duration", "0.5", "--", *self.STEPS, "until", time.time() + 13)
        self.assertIn("aten::linear", [origin["operator"] for origin in origins])
        self.assertEqual([origin for origin in origins if not origin["operator"]], [])

    def test_ranks_that_meet_on_the_host_do_not_keep_each_others_measuring_as_a_gap(self):
        command = (*TORCHRUN, "--master-port=29613", self.STEPS[1], "ranks")
        ran = harness.warpgauge_json("triage", "--nvtx-include", "step", "--", *command, env=LOOPBACK, timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        self.assert_close(span_of(ran.report), 2 * float(ran.stdout), 1 / 4, "the spans of both ranks")

    def test_nor_does_a_rank_under_its_own_warpgauge_without_a_warm_up(self):
        folder = self.temporary_folder()
        each = (
            harness.WARPGAUGE,
            "triage",
            "--nvtx-include",
            "step",
            "-o",
            folder / "%q{RANK}",
            "--log-file",
            "/dev/null",
        )
        command = (*TORCHRUN, "--master-port=29614", "--no-python", *each, "--", *self.STEPS, "ranks-at-once")
        ran = harness.run(*command, env=LOOPBACK, timeout=SECONDS)
        self.assert_exit(ran, 0)
        for rank in (0, 1):
            report = harness.warpgauge_json("triage", folder / f"{rank}.wgcap").report
            self.assert_close(span_of(report), 8 * float(ran.stdout), 1 / 4, f"the span of rank {rank}")


@needs("torch")
@many_launches
class Models(GpuTest):
    def triage(self, model, *options, compare=False):
        command = (*script("gpu/programs/torch_models.py"), model)
        arguments = ("triage", "--nvtx-include", "step", *options)
        if compare:
            ran = self.profile(command, *arguments, timeout=SECONDS)
            self.assertNotIn("Leaked callback", ran.stderr)
            return ran.report
        ran = harness.warpgauge_json(*arguments, "--", *command, timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        return ran.report

    def assert_origins_known(self, report, *keys):
        jobs = [job for row in kernel_rows(report) for job in row["jobs"]]
        known = [job for job in jobs if all(job["origin"][key] for key in keys)]
        self.assertGreater(sum(job["total_ns"] for job in known), 0.9 * sum(job["total_ns"] for job in jobs))
        self.assertEqual({job["origin"]["file"].rpartition("/")[2] for job in known}, {"torch_models.py"})
        measured = sum(job["total_ns"] for job in jobs if job["launch"] is not None)
        self.assertGreater(measured, 0.9 * sum(job["total_ns"] for job in jobs))

    # Replays in the run whose result is shown.
    def test_a_training_step_in_one_run_keeps_its_result(self):
        report = self.triage("training", compare=True)
        self.assert_origins_known(report, "operator", "file")
        self.assertTrue(any(row["origin"]["backward"] for row in kernel_rows(report)))
        origins = [job["origin"] for row in kernel_rows(report) for job in row["jobs"]]
        in_blocks = [origin for origin in origins if (origin["module"] or "").startswith("blocks.")]
        self.assertEqual({origin["model"] for origin in in_blocks}, {"Transformer"})
        self.assertEqual({bool(origin["backward"]) for origin in in_blocks}, {False, True})

    def test_a_compiled_network(self):
        report = self.triage("compiled")
        self.assert_origins_known(report, "operator", "file")
        self.assertTrue(any(row["name"].startswith("triton_") for row in kernel_rows(report)))

    def test_a_compiled_kernel_has_the_operators_that_it_fuses_with_their_lines(self):
        command = (*script("gpu/programs/torch_remedies.py"), "compiled")
        ran = harness.warpgauge_json("triage", "--nvtx-include", "compiled", "--", *command, timeout=SECONDS)
        self.assert_exit(ran, harness.DONE)
        origins = [job["origin"] for row in kernel_rows(ran.report) for job in row["jobs"]]
        fused = [part for origin in origins for part in origin["fused"]]
        lines = {part["operator"]: Path(part["file"]).read_text().splitlines()[part["line"] - 1] for part in fused}
        self.assertIn("functional.gelu(", lines["gelu"])
        self.assertIn("functional.scaled_dot_product_attention(", lines["scaled_dot_product_attention"])
        self.assertTrue(any(re.fullmatch(r"blocks\.\d\.qkv", origin["module"]) for origin in origins), origins)

    def test_the_first_selected_launch_has_its_operator_however_it_is_selected(self):
        command = (*script("gpu/programs/torch_remedies.py"), "vocabulary")
        for options in (("--profile-from-start", "no", "--nvtx-include", "vocabulary"), ("--nvtx-exclude", "warm-up")):
            report = harness.warpgauge_json("triage", *options, "--", *command, timeout=SECONDS).report
            operators = [job["origin"]["operator"] for row in kernel_rows(report) for job in row["jobs"]]
            self.assertEqual((operators.count("aten::linear"), operators.count(None)), (1, 0), options)

    def test_graphed_inference(self):
        report = self.triage("graphed")
        self.assert_origins_known(report, "operator", "file")
        self.assertTrue(all(launch["graph_node"] for launch in report["launches"]))
