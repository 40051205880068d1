"""Under default settings: no false pass, no hang and no lost launch."""

import json
import signal

import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, many_launches, needs, program, script, starts_early


def calls(report):
    return sum(kernel["calls"] for kernel in report["kernels"])


class Traces(GpuTest):
    def timeline(self, *words, code=harness.DONE):
        ran = harness.warpgauge_json("timeline", "--counters", "no", "--", *program("defaults", *words))
        self.assert_exit(ran, code)
        return ran.report

    def test_a_child_does_not_wait_for_its_parents_counters(self):
        report = self.profile(program("defaults", "parent"), "timeline").report
        self.assertEqual(calls(report), 3)
        self.assertIn("has no sampled counters", " ".join(report["notes"]))

    def test_no_ending_loses_a_launch_without_counting_it(self):
        self.assertEqual(calls(self.timeline("abrupt", "_exit")), 100)
        self.assertEqual(calls(self.timeline("abrupt", "sigterm", code=harness.PROGRAM_FAILED)), 100)
        self.assertEqual(calls(self.timeline("forked")), 100)
        self.assertEqual(calls(self.timeline("abrupt", "at_once")), 100)

    def test_an_interrupted_program_keeps_its_trace(self):
        with harness.start_json(
            "timeline", "--counters", "no", "--", *program("defaults", "count", "20", "waits")
        ) as run:
            run.wait_for_output("count 20")
            run.signal_group(signal.SIGINT)
            self.assertEqual(calls(run.finish().report), 20)

    @many_launches
    @needs("torch")
    def test_pytorchs_observer_neither_ends_a_range_nor_warns(self):
        options = ("triage", "--nvtx-include", "step")
        ran = harness.warpgauge_json(
            *options, "--", *script("gpu/programs/torch_padded_batch.py"), timeout=PYTHON_TIMEOUT
        )
        self.assert_exit(ran, harness.DONE)
        origins = [row["origin"] for row in ran.report["ranking"] if row["kind"] == "kernel" and row["origin"]]
        self.assertIn(("aten::tril", "step"), [(origin["operator"], origin["function"]) for origin in origins])
        self.assertNotIn("RecordFunction", ran.stderr)


class Results(GpuTest):
    def test_a_cpu_thread_sees_no_replay(self):
        profiled = self.profile(program("defaults", "doorbell"), "--all-launches")
        self.assertEqual(profiled.stdout, "jobs 3\n")
        self.assertEqual([launch["status"] for launch in profiled.launches], ["measured"] * 3)

    def test_a_late_block_leaves_pinned_memory_behind_a_global_alone(self):
        ran = harness.run(*program("defaults", "late_global_to_pinned", harness.BUILD / "lib" / "libwarpgauge.so"))
        self.assertEqual((ran.code, ran.stdout), (0, "count 2\n"))
        self.assertEqual([launch["status"] for launch in json.loads(ran.stderr)["launches"]], ["measured"])


class Identities(GpuTest):
    def test_the_launch_after_a_warm_up_is_judged(self):
        baseline = self.temporary_folder() / "baseline.yaml"
        options = ("check", "--baseline", baseline, "--allow-unmeasured")
        harness.warpgauge(*options, "--update-baseline", "--", *program("defaults", "warm_up", "1"))
        checked = harness.warpgauge_json(*options, "--", *program("defaults", "warm_up", "33"))
        self.assert_exit(checked, harness.VIOLATION)
        kernels = checked.report["kernels"]
        rose = [
            any("Global sectors" in item["message"] and "rose" in item["message"] for item in kernel["items"])
            for kernel in kernels
        ]
        self.assertEqual(rose, [False, False, True, True])
        self.assertEqual([launch["repeats"] for launch in checked.launches], [0, 0, 1, 1])

    @starts_early
    @needs("torch", "triton")
    def test_tritons_settings_are_apart(self):
        command = script("gpu/programs/triton_same_name.py")
        ran = harness.warpgauge_json("-k", "rescale", "--metrics", "duration", "--", *command, timeout=PYTHON_TIMEOUT)
        plain, turned = (kernel["identity"] for kernel in ran.report["kernels"])
        self.assertIn("[SIDE=4096, DOWN=4096, ACROSS=1, num_warps=8, num_stages=3]", plain)
        self.assertIn("DOWN=1, ACROSS=4096", turned)

    @many_launches
    @needs("torch")
    def test_closed_kernels_are_known_by_their_library_and_not_patched(self):
        folder = self.temporary_folder()
        command = (*script("../kernels/jobs/libraries.py"), "conv3x3_fp16_nchw", "matmul_fp32", "add")
        options = ("check", "--nvtx-include", "*", "-o", folder / "run.wgcap")
        checked = harness.warpgauge_json(*options, "--", *command, timeout=PYTHON_TIMEOUT)
        self.assert_exit(checked, harness.DONE)
        libraries = {launch["library"].split(".")[0].split("_")[0] for launch in checked.launches}
        self.assertLessEqual({"libcudnn", "libtorch"}, libraries)
        self.assertTrue(libraries & {"libcublas", "libcublasLt"})
        for launch in checked.launches:
            has_counts = launch["metrics"].get("smsp__sass_inst_executed") is not None
            self.assertEqual(has_counts, launch["library"].startswith("libtorch"), launch["name"])
            self.assertGreater(launch["metrics"]["duration.floor"], 0, launch["name"])
        self.assert_exit(
            harness.warpgauge("sass", folder / "run.wgcap", "--exclude", "elementwise"), harness.NOT_MEASURED
        )
