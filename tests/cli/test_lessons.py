"""`warpgauge lesson` on its bundled recordings, and on lessons that a teacher wrote."""

import json
import math
import os
import re
import shutil
import subprocess

import harness

LESSONS = harness.ROOT / "lessons"
NAMES = [
    "roofline",
    "occupancy",
    "latency-hiding",
    "scheduler",
    "pipes",
    "divergence",
    "scoreboards",
    "coalescing",
    "bank-conflicts",
    "register-pressure",
    "busy-is-not-useful",
    "gaps-and-overlap",
    "overlap",
]
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
OWN_LESSON = """
schema: 1
lesson: mine
title: My lesson
program: ./mine
source: coalescing.cuh
recording: coalescing.wgcap
parameter: {name: stride, title: stride, min: 1, max: 64, values: [1, 8, 16]}
steps:
  - title: Records
    kernel: array_of_records
    predictions:
      - {measure: global_load.sectors_per_request, predict: 4 * stride, because: Why not., tolerance: exact, plot: log}
"""


def recorded(name, *arguments):
    return harness.warpgauge("lesson", name, "--recorded", *arguments)


def points(run, step, prediction=0):
    return run.report["steps"][step]["predictions"][prediction]["points"]


def column(run, step, key, prediction=0):
    return {point["value"]: point[key] for point in points(run, step, prediction)}


def flowed(text):
    return " ".join(text.split())


class BundledLessons(harness.TestCase):
    def test_the_list_names_all_in_order(self):
        listed = harness.warpgauge("lesson", "--format", "json").report["lessons"]
        self.assertEqual([lesson["lesson"] for lesson in listed], NAMES)
        self.assertEqual([line.split()[0] for line in harness.warpgauge("lesson").stdout.splitlines()[1:14]], NAMES)

    def test_without_a_gpu_each_runs_on_its_recording_and_says_so(self):
        for name in NAMES:
            with self.subTest(name):
                run = harness.warpgauge("lesson", name, env=NO_GPU)
                self.assert_exit(run, harness.DONE)
                for part in ("This is a recording from NVIDIA", "__global__", "The fix", "line: predicted"):
                    self.assertIn(part, flowed(run.stdout))
                self.assertNotIn("n/a", run.stdout)

    def test_every_prediction_agrees_with_its_recording(self):
        for name in NAMES:
            with self.subTest(name):
                report = recorded(name, "--format", "json").report
                self.assertTrue(report["recorded"])
                self.assertEqual((report["outcomes"]["disagrees"], report["outcomes"]["unknown"]), (0, 0))
                for step in report["steps"]:
                    self.assertIn(step["source"].split("\n\n")[-1], (LESSONS / f"{name}.cuh").read_text())
                    for prediction in step["predictions"]:
                        for point in prediction["points"]:
                            self.assert_close(point["measured"], point["predicted"], prediction["tolerance"])

    def test_sectors_follow_from_the_addresses(self):
        run = recorded("coalescing", "--format", "json")
        expected = {stride: len({4 * stride * lane // 32 for lane in range(32)}) for stride in range(1, 33)}
        self.assertEqual(column(run, 0, "predicted"), expected)
        self.assertEqual(column(run, 0, "measured"), expected)

    def test_wavefronts_are_the_gcd_of_stride_and_banks(self):
        run = recorded("bank-conflicts", "--format", "json")
        self.assertEqual(column(run, 0, "measured"), {stride: math.gcd(stride, 32) for stride in range(1, 34)})
        self.assertEqual(set(column(run, 1, "measured").values()), {1})

    def test_a_straight_kernel_executes_its_listing(self):
        run = recorded("divergence", "--values", "1..64", "--format", "json")
        length = len(run.report["steps"][0]["listing"])
        self.assertEqual(column(run, 0, "measured"), {n: length * math.ceil(n / 32) for n in range(1, 65)})
        self.assertEqual(column(run, 0, "measured", prediction=1), {n: length * n for n in range(1, 65)})

    def test_the_times_show_the_effect(self):
        for name, least in (("coalescing", 2.5), ("bank-conflicts", 20), ("busy-is-not-useful", 6)):
            (gain,) = points(recorded(name, "--format", "json"), 3)
            self.assertGreater(gain["measured"], least)
        text = flowed(recorded("busy-is-not-useful").stdout)
        self.assertRegex(text, "us integer division .* idle lanes and barriers .* which is its floor")

    def test_numbers_in_prose_are_those_of_the_tables(self):
        spilled = column(recorded("register-pressure", "--format", "json"), 1, "measured")[96]
        self.assertIn(f"about {96 - spilled} stay in registers", flowed(recorded("register-pressure").stdout))
        ridge = column(recorded("roofline", "--format", "json"), 1, "predicted", prediction=1)[16]
        self.assertIn(f"ridge at {ridge:.1f} FLOP/byte", flowed(recorded("roofline").stdout))

    def test_a_traced_lesson_shows_its_gaps_and_its_streams(self):
        charts = re.findall(r"GPU 0 stream \d+  (\S+)", recorded("gaps-and-overlap").stdout)
        self.assertEqual(
            [len(re.findall("[█▇]·*[·▁▂▃]+[^█]*█", chart)) > 3 for chart in charts], [True, False, False, False]
        )

    def test_the_self_test_agrees_with_its_recording(self):
        outcomes = recorded("self-test", "--format", "json").report["outcomes"]
        self.assertEqual((outcomes["agrees"], sum(outcomes.values())), (10, 10))

    def test_the_scheduler_picture_is_labelled_and_issues_at_the_predicted_rate(self):
        self.assertIn("An illustration, not a measurement", recorded("scheduler").stdout)
        for warps, share in ((1, 0.25), (3, 0.75), (6, 1)):
            slots = recorded("scheduler", "--values", warps, "--format", "json").report["steps"][0]["illustration"]
            issued = [cycle.count("I") for cycle in zip(*slots, strict=True)]
            self.assertEqual((len(slots), max(issued), sum(issued) / len(issued)), (16, 1, share))


class Options(harness.TestCase):
    def test_values_choose_the_points(self):
        run = recorded("coalescing", "--values", "7,2..3,2", "--format", "json")
        self.assertEqual(column(run, 0, "measured"), {2: 8, 3: 12, 7: 28})

    def test_a_value_that_the_recording_lacks_gets_its_prediction(self):
        run = recorded("roofline", "--values", "3,4", "--format", "json")
        self.assert_exit(run, harness.DONE)
        self.assertEqual(column(run, 1, "outcome"), {3: "not_recorded", 4: "agrees"})
        predicted = column(run, 1, "predicted")
        self.assert_close(predicted[3], 0.75 * predicted[4], 1e-9)
        self.assertIsNone(column(run, 1, "measured")[3])
        alone = recorded("divergence", "--values", "100")
        self.assert_exit(alone, harness.DONE)
        self.assertRegex(flowed(alone.stdout), r"100 6,400 inst n/a not recorded")

    def test_bad_usage(self):
        for arguments, message in (
            (["coalesing"], "did you mean 'coalescing'"),
            (["coalescing", "pipes"], "name one lesson"),
            (["--predict"], "name a lesson"),
            (["coalescing", "--recorded", "-o", "x"], "cannot be combined"),
            (["register-pressure", "--values", "20"], "multiples of 16"),
            *((["coalescing", "--values", bad], "from 1 to 64") for bad in ("0", "65", "1.5", "x", "9..2", "1..")),
        ):
            with self.subTest(arguments):
                run = harness.warpgauge("lesson", *arguments)
                self.assert_exit(run, harness.BAD_USAGE)
                self.assertIn(message, run.stderr)

    def test_a_recording_is_never_saved_as_a_live_run(self):
        target = self.temporary_folder() / "new.wgcap"
        self.assert_exit(harness.warpgauge("lesson", "pipes", "-o", target, env=NO_GPU), harness.NOT_MEASURED)
        self.assertFalse(target.exists())

    def answer(self, name, typed, *arguments, stderr=subprocess.STDOUT):
        command = [harness.WARPGAUGE, "lesson", name, "--recorded", "--predict", *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": stderr, "env": {**os.environ, "COLUMNS": "100"}}
        return subprocess.run(command, input=typed, text=True, timeout=30, check=True, **options).stdout

    def test_predict_asks_after_the_kernel_and_before_the_answer(self):
        text = self.answer("coalescing", "many\nnan\n8\n")
        parts = ("__global__", "Your prediction", "not a number", "You said 8 ", "the GPU says 16 ", "predicted with")
        places = [text.index(part) for part in parts]
        self.assertEqual(places, sorted(places))
        self.assertEqual((text.count("not a number"), text.count("You said")), (2, 1))

    def test_predict_carries_on_at_the_end_of_input(self):
        text = self.answer("roofline", "")
        self.assertEqual((text.count("Your prediction"), text.count("You said")), (1, 0))
        self.assertIn("Result", text)

    def test_guesses_take_percentages_and_prefixes(self):
        for name, typed, guesses in (("occupancy", "40%\n\n75\n", [0.4, 0.75]), ("roofline", "\n\n2.5T\n", [2.5e12])):
            steps = json.loads(self.answer(name, typed, "--format", "json", stderr=subprocess.DEVNULL))["steps"]
            found = [point["guess"] for step in steps for point in step["predictions"][0]["points"] if "guess" in point]
            self.assertEqual(found, guesses)


class OwnLessons(harness.TestCase):
    def take(self, old="", new="", *arguments):
        folder = self.folder = self.temporary_folder()
        shutil.copy(LESSONS / "coalescing.cuh", folder)
        shutil.copy(LESSONS / "recordings" / "coalescing.wgcap", folder)
        (folder / "mine.yaml").write_text(OWN_LESSON.replace(old, new))
        return recorded("mine", "--lessons", folder, *arguments)

    def test_a_lesson_on_a_recording_needs_no_program_and_may_ask_about_any_section(self):
        run = self.take("program: ./mine\n", "")
        self.assert_exit(run, harness.DONE)
        for metric in ("l2.hit_rate", "stall.long_scoreboard", "occupancy.achieved", "duration.floor"):
            measured = column(self.take("global_load.sectors_per_request", metric, "--format", "json"), 0, "measured")
            self.assertGreater(measured[8], 0)

    def test_a_broken_file_blocks_no_other_and_validate_finds_it(self):
        self.take()
        self.assertIn("1 lesson file can be taught", harness.warpgauge("validate", self.folder).stdout)
        (self.folder / "other.yaml").write_text(
            OWN_LESSON.replace("lesson: mine", "lesson: other").replace("4 *", "4 **")
        )
        run = recorded("mine", "--lessons", self.folder, "--rules", self.folder)
        self.assert_exit(run, harness.DONE)
        self.assertRegex(run.stderr, r"left out .*other\.yaml:\d+")
        for run in (recorded("other", "--lessons", self.folder), harness.warpgauge("validate", self.folder)):
            self.assert_exit(run, harness.BAD_USAGE)
            self.assertRegex(run.stderr, r"other\.yaml:\d+")

    def test_a_wrong_prediction_is_shown_as_wrong(self):
        outcomes = column(self.take("", "", "--format", "json"), 0, "outcome")
        self.assertEqual(outcomes, {1: "agrees", 8: "agrees", 16: "disagrees"})
        text = flowed(self.take().stdout)
        self.assertIn("-50.0% DISAGREES", text)
        self.assertIn("2 of 3. Disagree: 1.", text)

    def test_a_tolerance_is_a_share_of_the_prediction(self):
        for tolerance, outcome in (("49%", "disagrees"), ("50%", "agrees")):
            self.assertEqual(column(self.take("exact", tolerance, "--format", "json"), 0, "outcome")[16], outcome)

    def test_what_was_not_recorded_is_unknown(self):
        run = self.take("global_load.sectors_per_request", "lts__t_requests.sum", "--format", "json")
        self.assert_exit(run, harness.NOT_MEASURED)
        self.assertEqual(set(column(run, 0, "outcome").values()), {"unknown"})

    def test_a_missing_recording_is_named(self):
        run = self.take("coalescing.wgcap", "absent.wgcap")
        self.assert_exit(run, harness.NOT_MEASURED)
        self.assertIn("absent.wgcap", run.stderr)

    def test_mistakes_are_reported_with_their_place(self):
        for old, new, message in (
            ("4 * stride", "global_load.sectors / 2048", "which its own launch measures"),
            ("4 * stride", "launch__timed_median", "which its own launch measures"),
            ("4 * stride", "4 * strid", "did you mean 'stride'"),
            ("4 * stride", "sass.LGD", "sass.OPCODE"),
            ("exact", "0.1", "a percentage"),
            ("array_of_records", "other", "defines no function 'other'"),
            ("coalescing.cuh", "absent.cuh", "absent.cuh"),
            ("because:", 'unit: "%", because:', "write 'share'"),
            ("Why not.", "'It is {=strid}.'", "did you mean 'stride'"),
            ("because", "becuase", "becuase"),
            ("[1, 8, 16]", "[100]", "from 1 to 64"),
            ("    predictions:", "    keep: {x: {value: duration}}\n    predictions:", "needs one 'value'"),
        ):
            with self.subTest(new):
                run = self.take(old, new)
                self.assert_exit(run, harness.BAD_USAGE)
                self.assertRegex(run.stderr, r"mine\.yaml:\d+:\d+: ")
                self.assertIn(message, run.stderr)
