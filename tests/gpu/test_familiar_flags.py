"""Command lines that people already have in scripts, and narrow choices of metrics."""

import csv

import harness
from gpu_case import TWO_PASSES, GpuTest, program

MANY = program("workloads", "many", "4")


class FamiliarFlags(GpuTest):
    def test_full_set_with_export_and_import(self):
        folder = self.temporary_folder()
        flags = "--set full -o rep -f -k regex:incr --launch-skip 2 --launch-count 1 --import-source yes --nvtx"
        more = "--target-processes all --clock-control none --print-units base --print-summary per-kernel"
        self.assert_exit(harness.warpgauge(*flags.split(), *more.split(), *MANY, cwd=folder), harness.DONE)
        self.assertIn("p[tid()] += 1.0f", harness.warpgauge("-i", "rep", "--page", "source", cwd=folder).stdout)

    def test_csv_and_nvprof_names(self):
        ran = harness.warpgauge(
            "--csv", "-k", "increment", "--events", "inst_executed", "--metrics", "flop_count_sp", *MANY
        )
        self.assert_exit(ran, harness.DONE)
        rows = list(csv.DictReader(ran.stdout.splitlines()))
        self.assertEqual({row["Grid Size"] for row in rows}, {"(16384, 1, 1)"})
        self.assertIn(str(1 << 22), [row["Metric Value"] for row in rows])

    def test_query_metrics_of_this_gpu(self):
        self.assertIn("dram__bytes", harness.warpgauge("--query-metrics").stdout)

    def test_without_nvdisasm_there_are_lines_and_counts(self):
        nowhere = {"WARPGAUGE_TOOL_DIR": str(self.temporary_folder())}
        profiled = self.profile(MANY, "--section", "SourceCounters", "-k", "increment", "-c", "1", env=nowhere)
        self.assertIn("nvdisasm", " ".join(profiled.report["notes"]))
        self.assertIn("p[tid()] += 1.0f", profiled.launches[0]["hot_lines"][0]["text"])

    def test_instruction_counts_alone(self):
        zoo = program("workloads", "zoo")
        for mode in ("kernel", "application"):
            arguments = ("--metrics", "smsp__sass_inst_executed", "-k", "saxpy|copy_", "--replay-mode", mode)
            launches = self.profile(zoo, *arguments, *(TWO_PASSES if mode == "application" else ())).launches
            counts = [launch["metrics"]["smsp__sass_inst_executed"] for launch in launches]
            self.assertEqual(counts, [16 << 21, 13 << 19, 13 << 16], mode)
