"""`triage` on whole programs."""

import re
import statistics

import harness
from gpu_case import GpuTest, alone, many_launches, needs, program, run_plain, script

SECONDS = 200


def kernel_rows(report):
    return [row for row in report["ranking"] if row["kind"] == "kernel"]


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
        self.assertIn("a second time", ranked.stderr)
        gain = usual_time_of(program("pipeline")) - usual_time_of(program("pipeline", "fixed"))
        self.assert_close(gain, sum(row["recoverable_ns"] for row in top), 1 / 3, "the gain")

    def test_one_shape_with_two_sizes_is_two_jobs(self):
        report = self.profile(program("flaws", "sizes"), "triage", "--nvtx-include", "work").report
        (row,) = kernel_rows(report)
        self.assertEqual(sorted(job["calls"] for job in row["jobs"]), [1, 20])
        self.assertEqual(sorted(job["launch"] for job in row["jobs"]), [0, 1])

    def test_one_run_is_enough_for_the_kernels(self):
        ranked = self.profile(program("pipeline"), "triage", "--no-rerun", "--nvtx-include", "frames")
        self.assertNotIn("a second time", ranked.stderr)
        rows = [(row["name"], row["calls"], row["cause"]) for row in ranked.report["ranking"][:2]]
        self.assertEqual(rows, [("rotate", 20, "uncoalesced accesses"), ("brighten", 20, "double precision")])
        self.assertIsNone(ranked.report["totals"]["idle_ns"])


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
        report = self.triage("training", "--no-rerun", compare=True)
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

    def test_graphed_inference(self):
        report = self.triage("graphed")
        self.assert_origins_known(report, "operator", "file")
        self.assertTrue(all(launch["graph_node"] for launch in report["launches"]))
