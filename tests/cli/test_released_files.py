"""What users stored with a release opens whole. tests/recordings has the captures and baselines."""

import csv
import json

import harness
from cli_case import RECORDINGS, ZOO, CliTest

RELEASED = harness.ROOT / "tests" / "released"


class ReleasedFiles(CliTest):
    def test_a_configuration_with_its_definitions_and_baseline(self):
        checked = harness.warpgauge_json("check", "--config", RELEASED / "warpgauge.yaml", ZOO)
        self.assert_exit(checked, harness.VIOLATION)
        failures = [
            item for kernel in checked.report["kernels"] for item in kernel["items"] if item["state"] == "fails"
        ]
        self.assertEqual([item["rule"] for item in failures], ["budget", "budget"])

    def test_a_users_metric_is_listed_though_it_is_named_like_an_internal_one(self):
        listed = self.output("list", "metrics", "--rules", RELEASED / "definitions")
        self.assertIn("work.per_thread", listed)
        self.assertNotIn("work.instructions", listed)

    def test_an_internal_metric_is_reported_only_when_asked_for(self):
        def metrics(*options):
            return harness.warpgauge_json("report", ZOO, "-k", "saxpy", *options).launches[0]["metrics"]

        self.assertNotIn("needed.time", metrics())
        self.assertGreater(metrics("--metrics", "needed.time")["needed.time"], 1000)

    def test_a_students_answers(self):
        (row,) = csv.DictReader(self.output("lesson", "--mark", RELEASED / "answers").splitlines())
        self.assertEqual((row["student"], row["lab"], row["answered"]), ("student-1", "coalescing", "2"))

    def test_a_capture_of_version_2(self):
        (launch,) = harness.warpgauge_json("report", RELEASED / "scale-v2.wgcap").launches
        self.assertEqual(
            (launch["kernel"], launch["status"], launch["verdict"]), ("scale", "measured", "overhead-bound")
        )

    def test_a_capture_of_version_1_reads_the_same_once_it_is_saved_as_version_2(self):
        for command, name in (("report", "zoo"), ("report", "turns/busy-100"), ("triage", "programs/pipeline")):
            with self.subTest(name):
                old, new = RECORDINGS / f"{name}.wgcap", self.temporary_folder() / "new.wgcap"
                self.output(*(("triage", old) if command == "triage" else ("-i", old)), "-o", new)
                self.assertEqual((old.read_bytes()[16], new.read_bytes()[16]), (1, 2))
                before, after = (json.loads(self.output(command, path, "--format", "json")) for path in (old, new))
                self.assertEqual(after, before)
