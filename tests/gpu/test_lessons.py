"""Every lesson, live, from an installed copy."""

import shutil
import tempfile
from pathlib import Path

import harness
from gpu_case import alone

LONGEST_SECONDS = 10


def install(prefix):
    """By CMake where the build folder allows it; one that was brought from another machine is copied instead."""
    if shutil.which("cmake") and (harness.BUILD / "cmake_install.cmake").exists():
        installed = harness.run("cmake", "--install", harness.BUILD, "--prefix", prefix)
        if installed.code == 0 and (prefix / "bin" / "warpgauge").exists():
            return
    for folder in ("bin", "lib/warpgauge"):
        shutil.copytree(harness.BUILD / folder, prefix / folder, dirs_exist_ok=True)


@alone
class Lessons(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="warpgauge-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        install(cls.prefix)

    def lesson(self, *arguments):
        return harness.run(self.prefix / "bin" / "warpgauge", "lesson", *arguments, "--format", "json", cwd=self.prefix)

    def assert_agrees_live(self, run):
        self.assert_exit(run, harness.DONE)
        self.assertFalse(run.report["recorded"], run.report.get("why_recorded"))
        misses = [
            (step["kernel"], prediction["title"], point)
            for step in run.report["steps"]
            for prediction in step["predictions"]
            for point in prediction["points"]
            if point["outcome"] != "agrees"
        ]
        self.assertEqual(misses, [])
        self.assertGreater(run.report["outcomes"]["agrees"], 0)
        self.assertLess(run.seconds, LONGEST_SECONDS)

    def test_all_agree_in_time(self):
        names = [lesson["lesson"] for lesson in self.lesson().report["lessons"]]
        self.assertEqual(len(names), 13)
        for name in names:
            with self.subTest(name):
                self.assert_agrees_live(self.lesson(name))

    # test_manual.py relies on this one.
    def test_the_self_test_passes_in_time(self):
        tested = harness.run(self.prefix / "bin" / "warpgauge", "doctor", "--self-test")
        self.assert_exit(tested, harness.DONE)
        self.assertRegex(tested.stdout, r"Self-test: (\d\d) of \1 passed, with warpgauge")
        self.assertLess(tested.seconds, 30)

    def test_new_values_are_measured_and_can_be_the_recording(self):
        recording = self.prefix / "lib/warpgauge/lessons/recordings/bank-conflicts.wgcap"
        live = self.lesson("bank-conflicts", "--values", "48,63,64", "-f", "-o", recording)
        self.assert_agrees_live(live)
        self.assertEqual(
            [point["measured"] for point in live.report["steps"][0]["predictions"][0]["points"]], [16, 1, 32]
        )
        again = self.lesson("bank-conflicts", "--values", "48,63,64", "--recorded")
        self.assertEqual(again.report["steps"], live.report["steps"])
