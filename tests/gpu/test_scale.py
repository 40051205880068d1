"""Much memory, many allocations and long kernels."""

import subprocess

import harness
from gpu_case import TWO_PASSES, GpuTest, alone, program, run_plain


def gibibytes():
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query)) // 1024


@alone
class Scale(GpuTest):
    def test_a_kernel_that_writes_more_than_the_gpu_can_save(self):
        command = program("scale", "writes", gibibytes() // 2 + 30)
        profiled = self.profile(command, "-k", "add_to_all", *TWO_PASSES, timeout=100)
        self.assertEqual((profiled.stdout, profiled.launches[0]["status"]), ("wrong 0\n", "measured"))
        self.assertNotIn("did not write exactly", str(profiled.launches[0]["notes"]))
        self.assertLess(profiled.seconds, 30)

    def test_a_hundred_thousand_allocations(self):
        command = program("scale", "allocations", 100_000)
        plain = run_plain(command)
        profiled = harness.warpgauge_json("--all-launches", "--", *command)
        self.assert_exit(profiled, harness.DONE)
        self.assert_same_output(profiled, plain)
        self.assertLess(profiled.seconds - plain.seconds, 10)

    def test_a_time_budget_bounds_a_long_kernel(self):
        profiled = self.profile(program("scale", "long", 500), "--time-budget", "3", code=harness.NOT_MEASURED)
        (launch,) = profiled.launches
        self.assertEqual([problem["code"] for problem in launch["problem_details"]], ["time-budget"])
        self.assert_close(launch["metrics"]["duration"], 5e8, 0.01)
        self.assertIsNotNone(launch["metrics"]["dram.throughput"])
        self.assertLess(profiled.seconds, 0.5 + 3 + 1.5)

    def test_a_kernel_that_only_reads_shows_no_writes(self):
        metrics = ("--metrics", "dram__bytes_read.sum,dram__bytes_write.sum")
        for launch in self.profile(program("scale", "reads"), *metrics).launches:
            size = launch["grid"][0] * 4096
            self.assert_close(launch["metrics"]["dram__bytes_read.sum"], size, 0.05)
            self.assertLess(launch["metrics"]["dram__bytes_write.sum"], 0.02 * size, size)
