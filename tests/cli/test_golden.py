"""Whole reports of the recordings, compared with the files of tests/golden.

After an intended change, WARPGAUGE_UPDATE_GOLDEN=1 writes them anew, and `git diff` shows what users will see change.
"""

import os
import re
import shlex

import harness
from cli_case import RECORDINGS, CliTest

GOLDEN = harness.ROOT / "tests" / "golden"

REPORTS = {
    "report.txt": "report two-flaws.wgcap",
    "report-details.txt": "report zoo.wgcap -k transpose -c 1",
    "report-experiments.txt": "report causes.wgcap -k gemv0|gemv2|tile_both",
    "report-summary.txt": "report zoo.wgcap --page summary",
    "report-source.txt": "report zoo.wgcap -k transpose -c 1 --print-source cuda,sass",
    "report-libraries.txt": "report libraries.wgcap --page summary",
    "report-shared-gpu.txt": "report turns/busy-100.wgcap --page summary",
    "report.json": "report two-flaws.wgcap --format json",
    "report-digest.json": "report advice.wgcap --format digest",
    "report.csv": "report zoo.wgcap -c 1 --format csv",
    "report.md": "report pairs-v1.wgcap --format markdown",
    "check.txt": "check zoo.wgcap",
    "check-baseline.txt": "check warm-up-33.wgcap --baseline warm-up-baseline-v1.yaml",
    "check.json": "check two-flaws.wgcap --format json",
    "check.sarif": "check two-flaws.wgcap --format sarif",
    "check.xml": "check zoo.wgcap --format junit",
    "check.md": "check zoo.wgcap --format markdown",
    "diff.txt": "diff turns/alone-100.wgcap turns/alone-125.wgcap",
    "diff.json": "diff warm-up-1.wgcap warm-up-33.wgcap --format json",
    "diff.md": "diff turns/busy-100.wgcap turns/busy-125.wgcap --format markdown",
    "triage.txt": "triage programs/training.wgcap",
    "triage.json": "triage programs/pipeline.wgcap --format json",
    "triage.csv": "triage programs/training.wgcap --format csv --by operator",
    "timeline.txt": "timeline programs/pipeline.wgcap",
    "timeline.json": "timeline programs/exposed.wgcap --format json",
    "explain.txt": "explain roofline.fp32.intensity",
}


class Golden(CliTest):
    maxDiff = None

    def test_reports_are_unchanged(self):
        # Outside any repository, since `check` gives paths relative to that.
        folder = self.temporary_folder().resolve()
        for recording in RECORDINGS.iterdir():
            (folder / recording.name).symlink_to(recording)
        for name, command in REPORTS.items():
            with self.subTest(name):
                ran = harness.warpgauge(*shlex.split(command), cwd=folder, env={"COLUMNS": "120"})
                self.assertLess(ran.code, harness.BAD_USAGE, ran.stderr)
                # SARIF names the folder that it was made in, and the release that made it.
                text = ran.stdout.replace(str(folder), "/FOLDER")
                text = re.sub(r'"/[^"]*/kernels/', '"kernels/', text)  # where the recording was made
                text = re.sub(r'"version": "0\.[0-9.]+"', '"version": "RELEASE"', text)
                if os.environ.get("WARPGAUGE_UPDATE_GOLDEN"):
                    (GOLDEN / name).write_text(text)
                self.assertEqual(text, (GOLDEN / name).read_text())

    def test_every_file_is_of_a_report(self):
        self.assertEqual({path.name for path in GOLDEN.iterdir()}, set(REPORTS))
