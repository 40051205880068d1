"""One `--set full` run over the reference kernels, each of which has one planted bottleneck or none."""

import unittest

import harness
from gpu_case import FFMA, FULL, GpuTest, alone, findings_of, program, run_plain, warnings_of

KERNELS = [
    *("saxpy", "copy_float4", "copy_strided", "transpose<0>", "transpose<1>", "ffma_peak", "pointer_chase"),
    *("divergent", "small_grid", "shared_limited", "local_array", "special_functions", "stray_double"),
    *("atomic_hotspot", "barrier_imbalance", "tensor_fp16"),
]
SECTORS = "smsp__sass_sectors_mem_global"
WAVEFRONTS = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared"
DATASHEET_BANDWIDTH = {"NVIDIA H100 80GB HBM3": 3.35e12, "NVIDIA H200": 4.8e12}


def sectors_per_load(launch):
    metrics = launch["metrics"]
    loads = "pipe_lsu_mem_global_op_ld.sum"
    return metrics[f"l1tex__t_sectors_{loads}"] / metrics[f"l1tex__t_requests_{loads}"]


def actual_and_ideal(launch, metric):
    return launch["metrics"][metric], launch["metrics"][f"{metric}_ideal"]


def wording_of(launch, rule):
    finding = findings_of(launch)[rule]
    return f"{finding['message']} {finding['advice']}"


@alone
class Zoo(GpuTest):
    @classmethod
    def setUpClass(cls):
        command = program("workloads", "zoo")
        cls.plain = run_plain(command)
        cls.profiled = harness.warpgauge_json(*FULL, "--exclude", "^(fill|link_nodes)$", "--", *command)
        cls.launches = {launch["name"]: launch for launch in cls.profiled.launches}
        if not cls.launches:
            raise AssertionError("the report has no launches")
        if cls.profiled.report["device"]["chip"] != "GH100":
            raise unittest.SkipTest("the expected counts and findings are those of GH100")

    def check(self, name, verdict=None, says=(), does_not_say=(), healthy=False):
        launch = self.launches[name]
        findings = findings_of(launch)
        if verdict:
            self.assertEqual(launch["verdict"], verdict)
        for rule in says:
            self.assertIn(rule, list(findings))
        if says:
            self.assertTrue(warnings_of(launch), "no finding is a warning")
        for rule in does_not_say:
            self.assertNotIn(rule, list(findings))
        if healthy:
            self.assertEqual(warnings_of(launch), [])
        return launch

    def assert_points_at(self, finding, line, opcode):
        location = finding["location"]
        self.assertEqual((location["file"].rpartition("/")[2], location["line"]), ("workloads.cu", line))
        self.assertIn(opcode, location["instruction"])

    def test_all_measured_and_output_unchanged(self):
        self.assert_exit(self.profiled, harness.DONE)
        self.assert_same_output(self.profiled, self.plain)
        self.assertEqual(self.profiled.stdout, "element 1 = 21\n")
        self.assertEqual(
            [(name, launch["status"]) for name, launch in self.launches.items()],
            [(name, "measured") for name in KERNELS],
        )

    def test_every_kernel_has_samples_and_hot_lines(self):
        bare = [name for name, launch in self.launches.items() if not (launch["samples"] and launch["hot_lines"])]
        self.assertEqual(bare, [])

    def test_executions_sum_to_the_hardware_count(self):
        counts = {
            name: (launch["metrics"]["smsp__sass_inst_executed"], launch["metrics"]["smsp__inst_executed.sum"])
            for name, launch in self.launches.items()
        }
        differing = {name: pair for name, pair in counts.items() if pair[0] != pair[1] or not pair[0]}
        self.assertFalse(differing, "(per instruction, hardware)")

    def test_timed_repeats_agree_with_the_counter(self):
        launch = self.launches["saxpy"]
        self.assertGreater(len(launch["timing"]["repeats_ns"]), 1)
        self.assertLess(launch["timing"]["spread"], 0.2)
        self.assert_close(min(launch["timing"]["repeats_ns"]), launch["metrics"]["gpu__time_duration.sum"], 0.2)

    def test_roofs_match_the_datasheet(self):
        metrics = self.launches["saxpy"]["metrics"]
        self.assert_close(metrics["roofline.fp32.per_sm_cycle"], 256, 0.001, "the FP32 roof")
        self.assert_close(metrics["roofline.bf16.per_sm_cycle"], 4096, 0.001, "the BF16 roof")
        if bandwidth := DATASHEET_BANDWIDTH.get(self.profiled.report["device"]["name"]):
            self.assert_close(metrics["roofline.dram_bandwidth"], bandwidth, 0.03, "the DRAM roof")

    def test_saxpy(self):
        launch = self.check("saxpy", "memory-bound", healthy=True)
        metrics = launch["metrics"]
        self.assertEqual(metrics[FFMA], 67_108_864)
        self.assertEqual(sectors_per_load(launch), 4)
        self.assert_close(metrics["dram__bytes_read.sum"], 512 << 20, 0.01, "DRAM bytes read")
        self.assert_close(metrics["roofline.fp32.intensity"], 1 / 6, 0.1, "FLOP/byte")

    def test_copy_float4(self):
        launch = self.check("copy_float4", "memory-bound", does_not_say=["uncoalesced-global-access"])
        self.assertEqual(sectors_per_load(launch), 16)
        self.assertEqual(actual_and_ideal(launch, SECTORS), (16_777_216, 16_777_216))

    def test_copy_strided(self):
        launch = self.check("copy_strided", says=["uncoalesced-global-access"])
        self.assertEqual(sectors_per_load(launch), 32)
        self.assertEqual(actual_and_ideal(launch, SECTORS), (2_359_296, 524_288))
        self.assert_points_at(findings_of(launch)["uncoalesced-global-access"], 28, "LDG")
        self.assertIn("LDG", str(launch["hot_instructions"][0]["blame"]))

    def test_transpose_with_conflicts(self):
        launch = self.check("transpose<0>", says=["shared-bank-conflicts"])
        self.assertEqual(actual_and_ideal(launch, WAVEFRONTS), (69_206_016, 4_194_304))
        self.assert_points_at(findings_of(launch)["shared-bank-conflicts"], 36, "LDS")

    def test_transpose_padded(self):
        launch = self.check("transpose<1>", "memory-bound", does_not_say=["shared-bank-conflicts"])
        self.assertEqual(actual_and_ideal(launch, WAVEFRONTS), (4_194_304, 4_194_304))

    def test_ffma_peak(self):
        self.assertEqual(self.check("ffma_peak", "compute-bound", healthy=True)["metrics"][FFMA], 8_858_370_048)

    def test_pointer_chase(self):
        says = ["long-scoreboard-dominated", "wide-but-shallow"]
        launch = self.check("pointer_chase", "latency-bound", says, does_not_say=["uncoalesced-global-access"])
        self.assertEqual(sectors_per_load(launch), 1)
        self.assert_points_at(findings_of(launch)["long-scoreboard-dominated"], 49, "LDG")
        self.assertIn("LDG", str(launch["hot_instructions"][0]["blame"]))
        self.assertEqual(launch["hot_lines"][0]["line"], 49)
        self.assertFalse(launch["metrics"].get("roofline.fp16.in_use"), "it gets an FP16 roofline")

    def test_divergent(self):
        self.assertEqual(self.check("divergent", says=["warp-divergence"])["metrics"][FFMA], 155_172_864)

    def test_small_grid(self):
        launch = self.check("small_grid", says=["small-grid"], does_not_say=["wide-but-shallow"])
        self.assertEqual((launch["grid"], launch["metrics"][FFMA]), ([4, 1, 1], 4 * 256 * 65536))

    def test_shared_limited(self):
        launch = self.check("shared_limited", says=["low-occupancy"], does_not_say=["shared-bank-conflicts"])
        self.assertEqual(launch["metrics"]["occupancy.theoretical"], 0.125)
        self.assertIn("shared memory", findings_of(launch)["low-occupancy"]["message"].lower())

    def test_local_array(self):
        self.check("local_array", says=["local-memory-traffic"])

    def test_special_functions(self):
        launch = self.check("special_functions", healthy=True)  # it is at its floor
        self.assertIn("XU", wording_of(launch, "slow-pipe"))
        self.assertNotIn("float/double conversions", wording_of(launch, "slow-pipe"))

    def test_stray_double(self):
        launch = self.check("stray_double", says=["slow-pipe"])
        self.assertIn("float/double conversions", wording_of(launch, "slow-pipe"))

    def test_atomic_hotspot(self):
        self.check("atomic_hotspot", says=["atomic-contention"])

    def test_barrier_imbalance(self):
        self.assertEqual(self.check("barrier_imbalance", says=["barrier-dominated"])["metrics"][FFMA], 553_648_128)

    def test_tensor_fp16(self):
        metrics = self.check("tensor_fp16", "compute-bound", healthy=True)["metrics"]
        self.assertEqual(metrics["sm__ops_path_tensor_src_fp16.sum"], 70_866_960_384)
        self.assertGreater(metrics["sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"], 90)
