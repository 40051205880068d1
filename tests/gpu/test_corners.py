"""Corners of CUDA in which a replay would change the result, or a launch would be missed. See tests/reference."""

import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, many_launches, needs, plain_output, program, script
from harness import DONE, NOT_MEASURED

EVERY_LAUNCH = ("--all-launches", "--metrics", "duration,smsp__inst_executed.sum")


def lines(ran, kind):
    return [line.split(" ", 1)[1] for line in ran.stdout.splitlines() if line.startswith(kind + " ")]


class CornerTest(GpuTest):
    def run_mode(self, name, mode, *arguments, code=DONE):
        plain = plain_output(program(name, mode))
        profiled = harness.warpgauge_json(*arguments, "--", *program(name, mode))
        self.assertEqual(lines(profiled, "result"), lines(plain, "result"))
        self.assert_exit(profiled, code)
        self.facts = {name: float(value) for name, value in map(str.split, lines(plain, "fact"))}
        return profiled

    def assert_statuses(self, profiled, *expected):
        self.assertEqual(tuple(launch["status"] for launch in profiled.launches), expected)


class Results(CornerTest):
    def check_skipped(self, mode, kernel, reason):
        profiled = self.run_mode("replay", mode, "-k", kernel, *EVERY_LAUNCH, code=NOT_MEASURED)
        self.assertEqual({launch["status"] for launch in profiled.launches}, {"skipped"})
        self.assertIn(reason, profiled.launches[0]["problem"])
        return profiled

    def test_aligned_heap(self):
        self.check_skipped("aligned_heap", "k_aligned", "heap")

    def test_a_graph_that_copies_to_an_array(self):
        self.assert_statuses(self.run_mode("replay", "graph_array", *EVERY_LAUNCH), *["measured"] * 3)

    def test_managed_memory_behind_a_biased_pointer(self):
        self.assert_statuses(self.run_mode("replay", "managed_biased", *EVERY_LAUNCH), "measured")

    def test_a_node_that_the_device_updates(self):
        self.check_skipped("device_update", "k_add", "DEVICE_UPDATABLE_KERNEL_NODE")
        self.check_skipped("device_update", "redirect", "cudaGraphKernelNodeSetParam")

    def test_contexts_that_are_detached(self):
        self.assert_statuses(self.run_mode("replay", "ctx_detach", "--all-launches"), *["measured"] * 4)

    def test_an_old_launch_call(self):
        profiled = self.run_mode("replay", "launch_grid", *EVERY_LAUNCH, code=NOT_MEASURED)
        self.assert_statuses(profiled, "measured", "skipped")
        self.assertIn("cuLaunchGrid", profiled.launches[1]["problem"])

    def test_a_green_context(self):
        self.check_skipped("green_stream", "k_work", "green context")


class Occupancy(CornerTest):
    def metrics(self, mode):
        (self.launch,) = self.run_mode("replay", mode).launches
        return self.launch["metrics"]

    @alone
    def test_clusters_fit_by_gpc(self):
        self.assert_close(self.metrics("cluster_waves")["launch__waves_per_multiprocessor"], self.facts["waves"], 1e-4)
        if self.facts["waves"] > 1:
            self.assertIn("tail-effect", [finding["rule"] for finding in self.launch["findings"]])

    def test_a_carve_out_of_the_launch(self):
        metrics = self.metrics("carveout")
        self.assertLess(metrics["occupancy.theoretical"], 1)
        self.assert_close(metrics["occupancy.achieved"], metrics["occupancy.theoretical"], 0.2)

    def test_launch_bounds(self):
        self.assertEqual(self.metrics("launch_bounds")["launch__occupancy_best_block_size"], self.facts["most_threads"])


class Coverage(CornerTest):
    def test_a_conditional_body_is_listed_as_skipped(self):
        capture = self.temporary_folder() / "run.wgcap"
        self.run_mode("coverage", "graph_loop", *EVERY_LAUNCH, "-o", capture, code=NOT_MEASURED)
        later = harness.warpgauge_json("check", capture)
        self.assert_exit(later, NOT_MEASURED)
        (body,) = (launch for launch in later.launches if launch["kernel"] == "loop_body")
        self.assertEqual(body["status"], "skipped")
        self.assertIn("CONDITIONAL", body["problem"])

    @alone
    def test_the_eviction_leaves_no_writes(self):
        (launch,) = self.run_mode("coverage", "read_once", "-k", "scan").launches
        self.assertLess(launch["metrics"]["dram__bytes_write.sum"], 0.02 * 256 * 2**20)

    def test_a_forked_worker_loses_nothing(self):
        self.assert_statuses(self.run_mode("coverage", "forked_worker", *EVERY_LAUNCH), *["measured"] * 6)

    def test_a_graph_keeps_the_ranges_of_its_capture(self):
        (launch,) = self.run_mode("coverage", "graph_ranges", *EVERY_LAUNCH, "--nvtx-include", "attention").launches
        self.assertEqual((launch["grid"][0], launch["nvtx_ranges"]), (2, ["attention"]))

    @many_launches
    @needs("torch")
    def test_the_backward_pass_is_inside_the_step(self):
        command = (*EVERY_LAUNCH, "--nvtx-include", "step", "--", *script("gpu/programs/torch_backward.py"))
        profiled = harness.warpgauge_json(*command, timeout=PYTHON_TIMEOUT)
        self.assert_exit(profiled, DONE)
        backward = [launch["nvtx_ranges"] for launch in profiled.launches if "another thread" in str(launch["notes"])]
        self.assertIn(["step", "operator"], backward)
        self.assertIn(["step"], backward)
