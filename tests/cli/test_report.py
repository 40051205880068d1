"""Reports of the reference kernels' recording, against their arithmetic."""

import csv
import json
import re

import harness
from cli_case import RECORDINGS, ZOO, CliTest

FFMA = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
WARNINGS = {
    "saxpy": None,
    "copy_float4": None,
    "copy_strided": "uncoalesced-global-access",
    "transpose<0>": "shared-bank-conflicts",
    "transpose<1>": None,
    "ffma_peak": None,
    "pointer_chase": "long-scoreboard-dominated",
    "divergent": "warp-divergence",
    "small_grid": "small-grid",
    "shared_limited": "low-occupancy",
    "local_array": "local-memory-traffic",
    "special_functions": None,
    "stray_double": "slow-pipe",
    "atomic_hotspot": "atomic-contention",
    "barrier_imbalance": "barrier-dominated",
    "tensor_fp16": None,
}


class Presentation(CliTest):
    def test_the_name_of_the_log_file_chooses_the_format(self):
        folder = self.temporary_folder()
        for command, name, start, code in (
            ("report", "x.HTML", "<!doctype html>", harness.DONE),
            ("report", "x.json", "{", harness.DONE),
            ("report", "x.log", "warpgauge: ", harness.DONE),
            ("check", "x.xml", "<?xml", harness.VIOLATION),
        ):
            self.output(command, ZOO, "--log-file", folder / name, code=code)
            self.assertEqual((folder / name).read_text().lower()[: len(start)], start)
        self.output("report", ZOO, "--format", "text", "--log-file", folder / "x.html")
        self.assertTrue((folder / "x.html").read_text().startswith("warpgauge: "))
        self.assert_refused(["report", ZOO, "--log-file", folder / "x.sarif"], "choose a format with --format")
        self.output("check", folder / "missing.wgcap", "--log-file", folder / "y.xml", code=harness.BAD_USAGE)
        self.assertTrue((folder / "y.xml").read_text().startswith("<?xml"))

    def test_a_unit_may_be_spelt_in_capitals_or_as_a_plural(self):
        folder = self.temporary_folder()
        metrics = "{a: {unit: BYTE, value: 2048}, b: {unit: Bytes/s, value: 2000}, c: {unit: Apples, value: 2048}}"
        (folder / "mine.yaml").write_text(f"schema: 1\nmetrics: {metrics}\n")
        text = self.output("report", ZOO, "-k", "saxpy", "--rules", folder, "--metrics", "a,b,c")
        self.assertRegex(text, r"(?s)2 KiB.*2 kB/s.*2,048 Apples")

    def test_rows_that_read_zero_are_folded(self):
        stalls = self.output("report", ZOO, "-k", "saxpy").partition("Warp states")[2].partition("Memory  ")[0]
        self.assertNotIn(" 0.0%", stalls)
        self.assertRegex(stalls, r"\d+ smaller +--page raw lists them")
        self.assertIn("stall.sleeping", self.output("report", ZOO, "-k", "saxpy", "--page", "raw"))

    def test_names_that_are_cut_stay_apart(self):
        text = self.output("report", RECORDINGS / "libraries.wgcap", "--page", "summary")
        names = re.findall(r"(?m)^ ?\d+  (vectorized_ele.*?)  ", text)
        self.assertEqual((len(names), len(set(names))), (5, 5))

    def test_diff_names_the_lines_that_changed(self):
        (change,) = harness.warpgauge_json("diff", ZOO, ZOO, "--pair", "transpose<0>=transpose<1>").report["kernels"]
        self.assertEqual([line["line"] for line in change["lines"]], [36, 34, 37])
        saved = sum(line["before_ns"] - line["after_ns"] for line in change["lines"])
        self.assert_close(saved, change["before"]["duration_ns"] - change["after"]["duration_ns"], 0.25)

        pairs = harness.ROOT / "recordings" / "pairs.wgcap"
        paired = harness.warpgauge_json("diff", pairs, pairs, "--pair", "convert_each_weight=build_pairs_from_bits")
        first = paired.report["kernels"][0]["lines"][0]
        self.assertEqual((first["removed"], first["before_executed"], first["after_executed"]), (True, 77_627_392, 0))


class Report(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = {launch["name"]: launch for launch in harness.warpgauge_json("report", ZOO).launches}

    def test_exact_counts(self):
        for name, metric, expected in [
            ("saxpy", FFMA, 1 << 26),
            ("saxpy", "global_load.sectors_per_request", 4),
            ("copy_strided", "smsp__sass_sectors_mem_global_ideal", 524288),
            ("transpose<0>", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", 69206016),
            ("shared_limited", "occupancy.theoretical", 0.125),
            ("shared_limited", "launch__occupancy_next_shared_mem", 45568),
            ("tensor_fp16", "roofline.tensor_fp16.operations", 70866960384),
            ("tensor_fp16", "roofline.bf16.per_sm_cycle", 4096),
            ("ffma_peak", "roofline.fp32.per_sm_cycle", 256),
        ]:
            self.assertEqual(self.launches[name]["metrics"][metric], expected, (name, metric))

    def test_occupancy_agrees_with_the_driver(self):
        for name, launch in self.launches.items():
            self.assertIsNone(launch["metrics"]["launch__occupancy_limit_other"], name)
        asked = harness.warpgauge_json("report", ZOO, "--metrics", "occupancy.blocks,launch__occupancy_limit_driver")
        for launch in asked.launches:
            self.assertGreater(launch["metrics"]["launch__occupancy_limit_driver"], 0, launch["name"])
            self.assertEqual(launch["metrics"]["occupancy.blocks"], launch["metrics"]["launch__occupancy_limit_driver"])

    def test_each_kernel_has_its_one_warning(self):
        for name, rule in WARNINGS.items():
            warnings = [f["rule"] for f in self.launches[name]["findings"] if f["severity"] != "info"]
            self.assertEqual(warnings, [rule] if rule else [], name)
            self.assertEqual(self.launches[name]["undecided"], {}, name)

    def test_findings_lead_to_their_instruction(self):
        self.assertEqual(self.launches["transpose<0>"]["findings"][0]["location"]["line"], 36)
        chase = self.launches["pointer_chase"]["findings"][0]["location"]
        self.assertRegex(chase["blame"], r"line 49 waits on scoreboard \d, set by LDG at line 49")
        self.assertIn("conversions", self.launches["stray_double"]["findings"][0]["advice"])

    def test_narrow_terminal_locale_and_closed_pipe(self):
        narrow = self.output("report", ZOO, "--page", "summary", env={"COLUMNS": "60"})
        self.assertLessEqual(max(map(len, narrow.splitlines())), 60)
        german = {"COLUMNS": "60", "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(self.output("report", ZOO, "--page", "summary", env=german), narrow)
        piped = harness.run("bash", "-c", 'set -o pipefail; "$0" report "$1" | head -1', harness.WARPGAUGE, ZOO)
        self.assertEqual((piped.code, piped.stderr), (0, ""))

    def test_csv_pages(self):
        rows = list(csv.DictReader(self.output("-i", ZOO, "--csv", "-k", "regex:saxpy").splitlines()))
        row = next(row for row in rows if row["Metric Name"] == "launch__grid_size")
        self.assertEqual((row["Section Name"], row["Metric Value"], row["CC"]), ("LaunchStats", "262144", "9.0"))
        _, values = csv.DictReader(self.output("-i", ZOO, "--csv", "--page", "raw", "-k", "saxpy").splitlines())
        self.assertEqual(values[FFMA], str(1 << 26))

    def test_listing_views(self):
        listing = self.output("report", ZOO, "-k", "saxpy", "--page", "source", "--print-source", "cuda,ptx,sass")
        self.assertRegex(listing, r"2,097,152 .*\[B[-0-5]{6}:R-:W-:.:S\d\d\] +FFMA .* fma\.rn\.f32")
        self.assertIn("workloads.cu:26", listing)

    def test_sass_of_a_capture(self):
        self.assertRegex(self.output("sass", ZOO, "-k", "local_array"), r"stack 512 B, spill stores 0 B")
        graph = self.output("sass", ZOO, "-k", "fill", "--cfg")
        self.assertRegex(graph, r"(f0_\d+) -> \1;")
        self.assert_refused(["sass", ZOO, "--arch", "sm_80"], "only for sm_90")

    def test_a_metric_that_was_not_collected_is_missing(self):
        ran = harness.warpgauge_json("report", ZOO, "-k", "saxpy", "--metrics", "lts__t_requests.sum")
        self.assert_exit(ran, harness.NOT_MEASURED)
        self.assertIsNone(ran.launches[0]["metrics"]["lts__t_requests.sum"])

    def test_diff_of_two_kernels(self):
        arguments = ("diff", ZOO, "--pair", "transpose<0>=transpose<1>", "--format", "json")
        (change,) = json.loads(self.output(*arguments))["kernels"]
        self.assertEqual(
            (change["change"], [f["rule"] for f in change["fixed"]]), ("faster", ["shared-bank-conflicts"])
        )
        self.assertIn("wavefronts", change["metrics"][0]["name"])

    def test_diff_with_itself_is_noise(self):
        changes = json.loads(self.output("diff", ZOO, ZOO, "--format", "json"))["kernels"]
        self.assertEqual({(change["change"], len(change["metrics"])) for change in changes}, {("noise", 0)})

    def test_bad_usage(self):
        self.assert_refused(["report", ZOO, "--section", "Ocupancy"], "did you mean 'Occupancy'")
        self.assert_refused(["report", ZOO, "-k", "("], "bad regex")
        self.assert_refused(["report", ZOO, "-k", "<0>"], "--kernel-name-base demangled", code=harness.NOT_MEASURED)
        self.assert_refused(["report", self.write("cut.wgcap", ZOO.read_bytes()[:5000])], "truncated")
        self.assert_refused(["report", "old.ncu-rep"], "not read")
        self.assert_refused(["--clock-control", "base", "true"], "never changes clocks")
        self.assert_refused(["--kernel-id", "::k:2", "true"], "-k, -s, -c")
        self.assert_refused(["./no-such-program"], "no such program")
