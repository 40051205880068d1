"""The gate passes nothing that it did not judge, names exactly what it means, and always writes its outcome."""

import concurrent.futures
import json
import os
import re
import signal
from xml.etree import ElementTree

import harness
from cli_case import BASELINE, FAKE_DRIVER, RECORDINGS, ZOO, CliTest, needs_toolkit
from harness import BAD_USAGE, DONE, NOT_MEASURED, VIOLATION

PATH = {"PATH": f"{harness.WARPGAUGE.parent}:{os.environ['PATH']}"}
SAYS_IT_IS_INCOMPLETE = {
    "text": lambda text: "check incomplete." in text,
    "markdown": lambda text: "check: incomplete" in text,
    "json": lambda text: json.loads(text)["gate"]["outcome"] == "incomplete",
    "html": lambda text: '"outcome":"incomplete"' in text,
    "junit": lambda text: ElementTree.fromstring(text).get("errors") == "1",
    "sarif": lambda text: json.loads(text)["runs"][0]["invocations"][0]["executionSuccessful"] is False,
}


class Renamed(CliTest):
    def baseline(self, old, new, share=0.8):
        """With an entry under another name, which did this share of today's work."""
        head, rest = BASELINE.read_text().split(old, 1)
        rest = re.sub(r"(instructions.warp: )(\d+)", lambda m: f"{m[1]}{int(m[2]) * share:.0f}", rest, count=1)
        return self.write("baseline.yaml", head + new + rest)

    def test_more_work_fails_under_another_name_or_template_argument(self):
        for old, new, only in (("'saxpy(", "'axpy(", "axpy"), ("transpose<1>", "transpose<2>", "transpose")):
            for options in ([], ["-k", only]):
                text = self.output("check", ZOO, "--baseline", self.baseline(old, new), *options, code=VIOLATION)
                self.assertIn("(+25.0%)", text)
                self.assertIn("was paired with", " ".join(text.split()))
            self.output("check", ZOO, "--baseline", self.baseline(old, new, share=1))

    def test_kernels_that_cannot_be_paired_leave_it_incomplete_until_the_update(self):
        baseline = self.edited_baseline("saxpy", r"^(.*?)\(262144,1,1\)", r"_old\1(1024,1,1)")
        text = self.output("check", ZOO, "--baseline", baseline, code=NOT_MEASURED)
        self.assertRegex(text, r"(?s)cannot be paired.*added: saxpy\(.*\nvanished: saxpy_old\(.*check incomplete")
        whole = self.edited_zoo(lambda kind, record: record.update(filtered=False) if kind == "run" else None)
        self.output("check", whole, "--baseline", baseline, "--update-baseline")
        self.assertNotIn("vanished", self.output("check", ZOO, "--baseline", baseline))

    def test_an_entry_that_a_filter_leaves_out_has_not_vanished(self):
        baseline = self.baseline("'saxpy(", "'other(")
        self.assertIn("added: saxpy", self.output("check", ZOO, "--baseline", baseline, "-k", "saxpy"))

    def test_a_failed_count_beside_an_unmeasured_time_reads_as_failed(self):
        baseline = self.baseline("'saxpy(", "'saxpy(")
        baseline.write_text(baseline.read_text().replace("H200", "H100"))
        options = ("check", ZOO, "--baseline", baseline, "-k", "saxpy")
        report = harness.warpgauge_json(*options).report
        self.assertEqual([item["state"] for item in report["kernels"][0]["items"]][:2], ["fails", "unmeasured"])
        self.assertEqual((report["kernels"][0]["gate"], report["gate"]["outcome"]), ("fail", "failed"))
        for name, says in (("text", "check failed."), ("markdown", "check: failed"), ("junit", 'failures="1"')):
            self.assertIn(says, self.output(*options, "--format", name, code=NOT_MEASURED))


class WarmUp(CliTest):
    """`defaults warm_up 1` wrote the baseline, and `defaults warm_up 33` reads with a stride after its warm-up."""

    BASELINE = RECORDINGS / "warm-up-baseline-v1.yaml"
    GOOD, BAD = RECORDINGS / "warm-up-1.wgcap", RECORDINGS / "warm-up-33.wgcap"

    def test_only_the_launches_after_it_fail(self):
        self.output("check", self.GOOD, "--baseline", self.BASELINE)
        kernels = harness.warpgauge_json("check", self.BAD, "--baseline", self.BASELINE).report["kernels"]
        self.assertEqual([kernel["gate"] for kernel in kernels], ["pass", "pass", "fail", "fail"])

    def test_a_diff_compares_each_with_its_like(self):
        text = self.output("diff", self.GOOD, self.BAD)
        self.assertRegex(text, r"(?s)\npick, argument set 2 [^\n]*x slower.*\npick  [^\n]*within noise")

    def test_a_baseline_that_knows_only_the_warm_up_passes_with_a_warning(self):
        first = re.sub(r"  '.*argument set 2':\n(    .*\n)+|    arguments: .*\n", "", self.BASELINE.read_text())
        ran = harness.warpgauge_json("check", self.GOOD, "--baseline", self.write("baseline.yaml", first))
        self.assert_exit(ran, DONE)
        self.assertEqual([kernel["added"] for kernel in ran.report["kernels"]], [False, False, True, True])
        self.assertIn("The baseline lacks these arguments", ran.report["gate"]["warnings"][0])

    def test_it_is_incomplete_if_either_of_two_sets_could_be_the_entrys(self):
        first = re.sub(r"  '.*argument set 2':\n(    .*\n)+", "", self.BASELINE.read_text())
        baseline = self.write("baseline.yaml", first.replace("4194304, 1,", "999, 1,"))
        text = self.output("check", self.GOOD, "--baseline", baseline, "-k", "^pick$", code=NOT_MEASURED)
        self.assertIn("cannot be paired", text)


class EarlierEntries(CliTest):
    """Release 0.1.0 knew neither tests nor Triton's settings, and counted the instructions of closed kernels."""

    def items(self, edit, share):
        def saxpy_only(kind, record):
            if kind == "launch":
                return [record | fields for fields in edit] if "saxpy" in record["mangled"] else []
            return None

        baseline = self.edited_baseline(
            "saxpy", r"(instructions.warp: )(\d+)", lambda m: f"{m[1]}{int(m[2]) * share:.0f}"
        )
        report = harness.warpgauge_json("check", self.edited_zoo(saxpy_only), "--baseline", baseline).report
        self.assertEqual(report["gate"]["items"], [])
        return [(kernel["gate"], kernel["added"]) for kernel in report["kernels"]]

    def test_one_entry_still_judges_each_test_and_setting(self):
        for field in ("test", "settings"):
            two = [{field: "a=1"}, {field: "a=2"}]
            self.assertEqual(self.items(two, 1), [("pass", False)] * 2)
            self.assertEqual(self.items(two, 0.8), [("fail", False)] * 2)

    def test_the_counts_of_a_closed_kernel_are_not_missed(self):
        def as_cublas(kind, record):
            if kind == "launch":
                record.update(library="libcublas.so.13", module="")
                record.pop("counts", None), record.pop("samples", None)

        self.assertIn("check passed", self.output("check", self.edited_zoo(as_cublas), "--baseline", BASELINE))


class ExactNames(CliTest):
    def setUp(self):
        self.folder = self.temporary_folder()

    def failing(self, capture, *options):
        kernels = harness.warpgauge_json("check", capture, "--fail-on", "info", *options, cwd=self.folder).report[
            "kernels"
        ]
        return {kernel["identity"]: kernel["items"] for kernel in kernels if kernel["gate"] == "fail"}

    def test_a_waiver_of_one_pytorch_kernel_waives_no_other(self):
        capture = RECORDINGS / "libraries.wgcap"
        config = "schema: 1\nbudgets: [{kernel: '.', metric: duration, max: 1 ns}]\n"
        (self.folder / "warpgauge.yaml").write_text(config)
        everything = self.failing(capture)
        self.assertGreater(len(everything), 25)
        for identity, items in everything.items():
            if "elementwise" in identity or "nvjet" in identity:
                waivers = "\n".join(item["waiver"] for item in items if item["state"] == "fails")
                (self.folder / "warpgauge.yaml").write_text(f"{config}waivers:\n{waivers}\n")
                self.assertEqual(everything.keys() - self.failing(capture).keys(), {identity})

    def test_its_command_accepts_no_other(self):
        capture = RECORDINGS / "libraries.wgcap"
        everything = self.failing(capture)
        warned = [identity for identity in everything if "::elementwise_kernel<" in identity]
        self.assertGreater(len(warned), 1)
        for identity in warned:
            baseline = self.folder / "warpgauge-baseline.yaml"
            self.assertLessEqual(
                harness.run("sh", "-c", everything[identity][0]["accept"], cwd=self.folder, env=PATH).code, VIOLATION
            )
            self.assertEqual(everything.keys() - self.failing(capture, "--baseline", baseline).keys(), {identity})
            baseline.unlink()

    def test_a_name_of_no_kernel_is_refused(self):
        arguments = ["check", ZOO, "--baseline", self.folder / "b.yaml", "--update-baseline", "--only", "saxpz"]
        self.assert_refused(arguments, "names no kernel")


class Outcomes(CliTest):
    def test_a_check_that_cannot_start_replaces_the_last_report(self):
        causes = {
            "does not exist": ["--baseline", "missing.yaml", ZOO],
            "cannot run": ["--", "./missing"],
            "schema": ["--config", self.write("warpgauge.yaml", "budgets: []"), ZOO],
            "--fial-on": ["--fial-on", "error", ZOO],
        }
        for name, is_incomplete in SAYS_IT_IS_INCOMPLETE.items():
            for cause, arguments in causes.items():
                log = self.write("report", "an old pass")
                self.assert_refused(["check", f"--format={name}", "--log-file", log, *arguments], cause)
                self.assertTrue(is_incomplete(log.read_text()), (name, cause))
                self.assertIn(cause, log.read_text())

    def test_without_a_file_the_outcome_goes_to_stdout(self):
        report = json.loads(self.output("check", "--format", "json", "missing.wgcap", code=BAD_USAGE))
        self.assertEqual((report["gate"]["exit_code"], report["problem_details"][0]["code"]), (2, "bad-input"))

    def test_no_input_is_replaced_by_it(self):
        for name in ("baseline.yaml", "baseline"):
            baseline = self.write(name, BASELINE.read_text())
            config = baseline.with_name("warpgauge.yaml")
            config.write_text(f"schema: 1\nbaseline: {name}\n")
            for options in (["--config", config], ["--baseline", baseline, "--fial-on"]):
                self.assert_refused(["check", ZOO, *options, "--log-file", baseline])
                self.assertEqual(baseline.read_text(), BASELINE.read_text())

    @needs_toolkit
    def test_a_check_that_is_killed_leaves_no_old_pass(self):
        log = self.write("report.json", "an old pass")
        command = [
            harness.WARPGAUGE,
            "check",
            "--format",
            "json",
            "--log-file",
            log,
            "--",
            "sh",
            "-c",
            "echo on; sleep 30",
        ]
        with harness.Process(command, env=FAKE_DRIVER | {"TMPDIR": str(log.parent)}) as process:
            process.wait_for_output("on")
            process.signal_group(signal.SIGKILL)
        self.assertTrue(SAYS_IT_IS_INCOMPLETE["json"](log.read_text()))

    def test_sarif_has_what_github_reads(self):
        run = json.loads(self.output("check", ZOO, "--format", "sarif", code=VIOLATION))["runs"][0]
        for rule in run["tool"]["driver"]["rules"]:
            self.assertTrue(rule["help"]["text"] and rule["fullDescription"]["text"], rule["id"])
        fingerprints = [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
        self.assertGreater(len(fingerprints), 5)
        self.assertEqual(len(set(fingerprints)), len(fingerprints))


class Updates(CliTest):
    def test_updates_at_once_lose_no_entry(self):
        baseline = self.temporary_folder() / "baseline.yaml"
        kernels = harness.warpgauge_json("check", ZOO).report["kernels"]

        def update(name):
            return harness.warpgauge("check", ZOO, "-k", f"^{name}$", "--baseline", baseline, "--update-baseline").code

        with concurrent.futures.ThreadPoolExecutor(len(kernels)) as pool:
            self.assertEqual(set(pool.map(update, {kernel["kernel"] for kernel in kernels})), {DONE})
        self.assertEqual(baseline.read_text().count("chip:"), len(kernels))

    def test_a_whole_run_keeps_what_another_wrote_meanwhile(self):
        folder = self.temporary_folder()
        options = ("--baseline", folder / "baseline.yaml", "--update-baseline")
        os.mkfifo(folder / "slow.wgcap")
        with harness.Process([harness.WARPGAUGE, "check", folder / "slow.wgcap", *options]) as slow:
            with open(folder / "slow.wgcap", "wb") as pipe:  # it opens once that run has read the baseline
                self.output("check", ZOO, *options)
                pipe.write((RECORDINGS / "two-flaws.wgcap").read_bytes())
            self.assert_exit(slow.finish(), DONE)
        for capture in (ZOO, RECORDINGS / "two-flaws.wgcap"):
            self.assertNotIn("added", self.output("check", capture, *options[:2]))
