"""No file of the user's is lost or opened to others, and no secret is written down."""

import csv
import json
import os
import shutil
import signal
import time

import harness
from cli_case import RECORDINGS, ZOO, CliTest, edited_copy
from stand_in_case import EVERY_LAUNCH, OUTSIDE, StandInTest

SECRETS = ["--api-key", "s3cret-1", "--hf_token=s3cret-2", "DB_PASSWORD=s3cret-3", "https://me:s3cret-4@example.com/x"]


def records_of(capture):
    records = []
    edited_copy(capture, capture.with_suffix(".copy"), lambda _, record: records.append(record))
    return json.dumps(records)


class Replacing(CliTest):
    def test_a_file_keeps_its_mode(self):
        for mode in (0o600, 0o664):
            file = self.write("report.txt", "old")
            file.chmod(mode)
            self.output("report", ZOO, "-c", "1", "--log-file", file)
            self.assertEqual((file.stat().st_mode & 0o777, "launch" in file.read_text()), (mode, True))

    def test_a_read_only_file_is_refused(self):
        file = self.write("kept.txt", "old")
        file.chmod(0o444)
        for options in (["--log-file", file], ["-f", "-o", file], ["--update-baseline", "--baseline", file]):
            self.assert_refused(["check", ZOO, *options], "read-only")
        self.assertEqual(file.read_text(), "old")

    def test_ctrl_c_leaves_no_partial_file(self):
        folder = self.temporary_folder()
        command = [harness.WARPGAUGE, "report", RECORDINGS / "fitting.wgcap", "--format", "html"]
        caught = 0
        for _ in range(3):
            with harness.Process([*command, "--log-file", folder / "page.html"]) as process:
                deadline = time.monotonic() + harness.DEFAULT_TIMEOUT
                while not (names := os.listdir(folder)) and time.monotonic() < deadline:
                    pass
                process.signal_group(signal.SIGINT)
                process.finish()
            caught += names != ["page.html"]
            self.assertEqual(os.listdir(folder), ["page.html"])
            (folder / "page.html").unlink()
        if not caught:
            self.skipTest("the file was written too quickly to interrupt")

    def test_a_lesson_keeps_its_own_files(self):
        folder = shutil.copytree(harness.ROOT / "lessons", self.temporary_folder() / "lessons")
        lesson = ["lesson", "coalescing", "--lessons", folder]
        for name in ("coalescing.yaml", "coalescing.cuh", "first-lab.yaml"):
            for options in (["--log-file"], ["-f", "-o"], ["-f", "--predict", "--student", "A", "--answers"]):
                self.assert_refused([*lesson, *options, folder / name], "would replace")
            self.assertEqual((folder / name).read_bytes(), (harness.ROOT / "lessons" / name).read_bytes())


class Reading(CliTest):
    def test_an_endless_or_oversized_input_is_refused(self):
        self.assert_refused(["report", "/dev/zero"], "larger than the limit of 1024 MiB")
        sparse = self.temporary_folder() / "baseline.yaml"
        with sparse.open("wb") as file:
            file.truncate(1 << 40)
        self.assert_refused(["check", ZOO, "--baseline", sparse], "larger than the limit of 1024 MiB")

    def test_answers_count_under_any_name_and_other_files_are_named(self):
        folder = self.temporary_folder()
        for name in ("answers.json.txt", "answers (1)", "b.JSON"):
            sheet = {"student": name, "lab": "lab", "seed": "", "answers": [{"id": "a.1", "correct": True}]}
            (folder / name).write_text(json.dumps(sheet))
        (folder / "roster.pdf").write_text("%PDF")
        for _ in range(2):
            ran = harness.warpgauge("lesson", "--mark", folder, "--log-file", folder / "marks.csv")
            self.assert_exit(ran, harness.DONE)
            self.assertEqual(len(list(csv.DictReader((folder / "marks.csv").read_text().splitlines()))), 3)
            self.assertRegex(ran.stderr, r"\A[^\n]*roster.pdf[^\n]*left out: it is not JSON[^\n]*\n\Z")

    def test_a_capture_without_a_trace_is_not_dropped_beside_one_with(self):
        traced = RECORDINGS / "programs" / "pipeline.wgcap"
        for command in ("triage", "timeline"):
            for captures in ([traced, ZOO], [ZOO, traced]):
                self.assert_refused([command, *captures], "zoo.wgcap' does not", "one at a time")


class OldSecrets(CliTest):
    def test_no_format_shows_those_of_an_old_capture(self):
        def with_secrets(kind, record):
            if kind == "run":
                record["command"] += SECRETS

        capture = edited_copy(
            RECORDINGS / "programs" / "pipeline.wgcap", self.temporary_folder() / "old.wgcap", with_secrets
        )
        formats = {
            "report": ("json", "html"),
            "triage": ("text", "json", "html", "csv"),
            "timeline": ("text", "json", "html", "trace"),
            "check": ("json", "html", "sarif"),
        }
        for command, names in formats.items():
            for name in names:
                ran = harness.warpgauge(command, capture, "--format", name)
                self.assertTrue(ran.stdout)
                self.assertNotIn("s3cret", ran.stdout + ran.stderr, (command, name))
        self.assertIn("--hf_token=***", harness.warpgauge_json("report", capture).report["command"])

    def test_nor_does_the_report_of_a_check_that_could_not_run(self):
        report = harness.warpgauge_json("check", "--", "HF_TOKEN=s3cret", "python3").log
        self.assertIn("cannot run 'HF_TOKEN=***'", report)


class LiveSecrets(StandInTest):
    def test_none_is_saved_or_shown(self):
        capture, log = self.folder / "run.wgcap", self.folder / "debug.log"
        program = ("--debug-log", log, "--", *self.command("scenarios", "adds", "400", *SECRETS))
        baseline = ("--baseline", self.folder / "baseline.yaml", "--allow-unmeasured")
        self.run_on("adds 10", "check", *baseline, "--update-baseline")
        saving = ("-f", "-o", capture)
        for options in (
            (*EVERY_LAUNCH, *saving),
            ("timeline", *saving),
            ("triage", *saving),
            ("launches",),
            ("check", *baseline, "--format", "sarif"),
        ):
            ran = harness.warpgauge(*options, *program, env=OUTSIDE)
            self.assertNotIn("s3cret", ran.stdout + ran.stderr + records_of(capture) + log.read_text(), options)
        self.assertIn("--api-key '***'", ran.stdout)
