"""The commands and options around `profile` that need a GPU."""

from pathlib import Path

import harness
from gpu_case import ONLY_FFMA, GpuTest, alone, plain_output, program, smoke

DRAM_READ = "dram__bytes_read.sum"


class Commands(GpuTest):
    @smoke
    def test_doctor(self):
        doctor = harness.warpgauge("doctor")
        self.assert_exit(doctor, harness.DONE)
        self.assertIn("CUPTI", doctor.stdout)

    def test_json_takes_stdout_from_the_program_and_the_saved_capture_reports_the_same(self):
        command, capture = program("sequences", "alternate"), self.temporary_folder() / "saved.wgcap"
        profiled = harness.warpgauge("--format", "json", *ONLY_FFMA, "-o", capture, "--", *command)
        self.assert_exit(profiled, harness.DONE)
        self.assert_rounds(profiled, [10, 20])
        self.assertIn(plain_output(command).stdout, profiled.stderr)
        self.assert_rounds(harness.warpgauge_json("report", capture), [10, 20])

    def test_a_cached_configuration_gives_the_same_and_a_damaged_one_is_replaced(self):
        env = {"XDG_CACHE_HOME": str(self.temporary_folder())}
        plain = program("launch_kinds", "plain")
        self.check_every_launch(plain, [20, 21], env=env)
        (entry,) = Path(env["XDG_CACHE_HOME"], "warpgauge").iterdir()
        made = entry.stat()
        self.check_every_launch(plain, [20, 21], env=env)
        self.assertEqual(entry.stat().st_ino, made.st_ino)
        entry.write_bytes(entry.read_bytes()[:-100])
        self.check_every_launch(plain, [20, 21], env=env)
        self.assertEqual(entry.stat().st_size, made.st_size)

    @alone
    @smoke
    def test_launches_counts_kernels_and_copies(self):
        listing = self.profile(program("sequences", "alternate"), "launches").report
        kernels = listing["kernels"]
        self.assertEqual({kernel["name"]: kernel["calls"] for kernel in kernels}, {"step": 3, "other<7>": 2})
        for kernel in kernels:
            self.assertTrue(0 < kernel["min_ns"] <= kernel["average_ns"] <= kernel["max_ns"], kernel)
            self.assert_close(kernel["total_ns"], kernel["calls"] * kernel["average_ns"], 0.01, "total_ns")
        self.assertEqual([(copy["calls"], copy["bytes"]) for copy in listing["copies"]], [(2, 2 * 8192)] * 2)
        self.assertGreater(listing["idle_share"], 0.9)
        self.assertTrue(listing["overhead_bound"])
        self.assertIn(max(kernels, key=lambda kernel: kernel["total_ns"])["kernel"], listing["suggestion"])

    @alone
    def test_launches_sees_overlap(self):
        listing = self.profile(program("sequences", "overlap"), "launches").report
        self.assert_close(listing["kernels"][0]["average_ns"], 100e6, 0.05, "average_ns")
        self.assertGreater(listing["stream_overlap"], 0.4)
        self.assertGreater(listing["copy_overlap"], 0.4)
        self.assertFalse(listing["overhead_bound"])

    @alone
    def test_cache_control(self):
        def bytes_read(*options):
            arguments = ["-k", "increment", "--all-launches", "--metrics", DRAM_READ, *options]
            profiled = self.profile(program("workloads", "many", "3"), *arguments)
            self.assertEqual(len(profiled.launches), 3)
            return [launch["metrics"][DRAM_READ] for launch in profiled.launches]

        # The kernel reads 16 MiB, which fit in L2. The later launches share a pass, and must each start cold too.
        for mode in ("kernel", "application"):
            for count in bytes_read("--replay-mode", mode, "--cache-control", "all"):
                self.assert_close(count, 16 << 20, 0.1, f"DRAM bytes read after eviction, with {mode} replay")
        self.assertLess(max(bytes_read("--cache-control", "none")), 8 << 20)
        self.assertLess(max(bytes_read("--replay-mode", "application")), 8 << 20)
