"""A lab from end to end without a GPU: handout, key, answers in a terminal and in a browser, and the marks."""

import csv
import json
import re
import shutil
import signal
import subprocess
import time

import harness
from browser import Browser, rendered, shared_browser
from cli_case import CliTest

LAB = ("lesson", "first-lab", "--recorded")
LESSONS = harness.ROOT / "lessons"
# The unit, what is typed, and what it means; None if it is refused.
TYPED = [
    ("FLOP/byte", "1/6", 1 / 6),
    ("sector", "1,024", 1024),
    ("sector", "1 048 576", 1048576),
    ("sector", "1,024.5", 1024.5),
    ("sector", "0,125", 0.125),
    ("sector/request", " 16 sectors ", 16),
    ("sector", "1e3", 1000),
    ("sector", "16 million", None),
    ("sector", "16%", None),
    ("sector", "1/0", None),
    ("sector", "1,2,3", None),
    ("sector", "many", None),
    ("x", "4x", 4),
    ("x", "4.5 \u00d7", 4.5),
    ("FLOP/s", "11.6 TFLOP/s", 11.6e12),
    ("FLOP/s", "2.5T", 2.5e12),
    ("thread", "16 Threads", 16),
    ("byte", "256 MiB", 256 << 20),
    ("byte/s", "900 GB/s", 900e9),
    ("us", "0.1 ms", 100),
    ("ns", "93 \u00b5s", 93000),
    ("share", "37,5", 0.375),
    ("share", "3/8", 0.375),
    ("share", "0.375", 0.375),
    ("share", "0.375 %", 0.00375),
    ("percent", "0.375", 37.5),
    ("share", "about 37%", 0.37),
    ("share", "~ 0.4", 0.4),
    ("ns", "93 usec", 93000),
    ("us", "2 Milliseconds", 2000),
    ("wavefront", "2-way", 2),
    ("block/SM", "6 per SM", 6),
    ("block/SM", "6 per GPU", None),
    ("request", "2^17", 131072),
    ("request", "2^", None),
    ("request", "131.072", None),
    ("request", "131.0720", 131.072),
    ("request", "1.048.576", 1048576),
    ("us", "131.072", 131.072),
    ("request", "1e308G", None),
]


def typing(*arguments, lines, cwd):
    command = [harness.WARPGAUGE, *map(str, arguments)]
    return subprocess.run(
        command, input="\n".join(lines), text=True, capture_output=True, cwd=cwd, timeout=60, check=False
    )


class LabTest(CliTest):
    def setUp(self):
        self.folder = self.temporary_folder()

    def key(self, seed):
        """The derived value of each question."""
        ran = rendered(*LAB, "--key", "--seed", seed)
        self.assert_exit(ran, harness.DONE)
        return dict(re.findall(r"(?m)^\| ([a-z-]+\.\d+) \| .*? \| (.*?) \|", ran.stdout))

    def marks(self, code=harness.DONE):
        return list(csv.DictReader(self.output("lesson", "--mark", self.folder, code=code).splitlines()))

    def lesson_of_units(self):
        shutil.copy(LESSONS / "coalescing.cuh", self.folder)
        predictions = [
            {
                "measure": "duration",
                "title": "It",
                "unit": unit,
                "predict": 1,
                "because": "So.",
                "tolerance": "exact",
                "ask": True,
            }
            for unit, _, _ in TYPED
        ]
        lesson = {
            "schema": 1,
            "lesson": "units",
            "title": "</script><img src=x onerror='window.ran=1'>",
            "source": "coalescing.cuh",
            "recording": str(LESSONS / "recordings" / "coalescing.wgcap"),
            "parameter": {"name": "stride", "title": "stride", "min": 1, "max": 1, "values": [1]},
            "steps": [{"title": "One", "kernel": "array_of_records", "predictions": predictions}],
        }
        (self.folder / "units.yaml").write_text(json.dumps(lesson))
        return ("lesson", "units", "--recorded", "--lessons", self.folder)

    def assert_read_as_meant(self, guesses):
        for (unit, typed, meant), guess in zip(TYPED, guesses, strict=True):
            if meant is None:
                self.assertIsNone(guess, typed)
            else:
                self.assert_close(guess, meant, 1e-12, f"{typed} as {unit}")


class InATerminal(LabTest):
    def test_the_key_earns_full_marks_and_nothing_else_does(self):
        key = self.key("7")
        self.assertGreater(len(key), 20)
        for student, lines in (("Ada Lovelace", key.values()), ("=Bob", ["99999"] * len(key)), ("Zo\u00eb", ["", "1"])):
            ran = typing(*LAB, "--predict", "--seed", "7", "--student", student, lines=lines, cwd=self.folder)
            self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertIn(f"Your score: 0 of {len(key)}, with {len(key) - 1} not answered", ran.stdout)
        rows = {row["student"]: row for row in self.marks()}
        self.assertEqual(
            {name: row["percent"] for name, row in rows.items()}, {"Ada Lovelace": "100", "'=Bob": "0", "Zo\u00eb": "0"}
        )
        self.assertEqual([rows[name]["occupancy.1"] for name in ("Ada Lovelace", "'=Bob", "Zo\u00eb")], ["1", "0", ""])

        (self.folder / "cut.json").write_text('{"student": "Eve", "ans')
        self.assertEqual(len(self.marks(code=harness.BAD_USAGE)), 3)

    def test_marking_says_what_is_wrong_with_a_file_and_who_has_two(self):
        for student, file in (("Ada", "a.json"), ("ada ", "a (1).json"), ("Bob", "b.json")):
            typing(*LAB, "--predict", "--student", student, "--answers", file, lines=["1"], cwd=self.folder)
        causes = {"": "it is empty", '{"student": "Eve", "ans': "it is cut short", "<html>": "it is not JSON"}
        causes['{"lab": "", "seed": "", "answers": []}'] = "key 'student' not found"
        for number, text in enumerate(causes):
            (self.folder / f"{number}.json").write_text(text)
        said = " ".join(harness.warpgauge("lesson", "--mark", self.folder).stderr.split())
        for number, cause in enumerate(causes.values()):
            self.assertIn(f"{number}.json' is not a whole file of answers, and was left out: {cause}", said)
        self.assertRegex(said, r"(?i)warning: ada has 2 files.*a \(1\).json.*a.json")
        self.assertNotIn("Bob has", said)

    def test_a_prefix_may_be_binary_and_a_refusal_says_what_to_write(self):
        command = ("lesson", "coalescing", "--recorded", "--predict")
        ran = typing(*command, lines=["16", "lots", "131.072", "128K"], cwd=self.folder)
        said = " ".join((ran.stdout + ran.stderr).split())
        self.assertIn("Write it as 7, 7.5, 5,000 or 2^10.", said)
        self.assertIn("Is that 131072 or 131.0720?", said)
        self.assertIn("Right: Global load requests. You said 131,072 requests", said)

    def test_a_wrong_guess_is_not_correct_and_the_lesson_still_shows(self):
        ran = typing(
            "lesson",
            "coalescing",
            "--recorded",
            "--predict",
            "--format",
            "json",
            lines=["8", "131072"],
            cwd=self.folder,
        )
        report = json.loads(ran.stdout)
        asked = [point for part in report["steps"][0]["predictions"] for point in part["points"] if "guess" in point]
        self.assertEqual(
            [(point["outcome"], point["correct"]) for point in asked], [("agrees", False), ("agrees", True)]
        )
        self.assertEqual(report["score"], {"correct": 1, "answered": 2, "asked": 4})
        self.assertRegex(ran.stderr, r"(?s)__global__.*Wrong: .*Right: .*Your score: 1 of 4")

    def test_an_interruption_loses_no_answer_and_no_file_is_replaced_unasked(self):
        command = [*LAB, "--predict", "--student", "Ada"]
        saved = self.folder / "Ada-first-lab.json"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([harness.WARPGAUGE, *command], cwd=self.folder, **pipes) as child:
            child.stdin.write(b"3/8\n")
            child.stdin.flush()
            deadline = time.monotonic() + 40
            while not saved.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            child.send_signal(signal.SIGINT)
        self.assert_refused(command, "-f", cwd=self.folder)
        first = json.loads(saved.read_text())["answers"][0]
        self.assertEqual((first["typed"], first["correct"]), ("3/8", True))
        self.output(*command, "-f", cwd=self.folder)

    def test_answers_as_people_type_them(self):
        lines = [line for _, typed, meant in TYPED for line in ([typed, ""] if meant is None else [typed])]
        typing(*self.lesson_of_units(), "--predict", "--student", "a", lines=lines, cwd=self.folder)
        self.assert_read_as_meant(
            answer["guess"] for answer in json.loads((self.folder / "a-units.json").read_text())["answers"]
        )


class OnPaper(LabTest):
    def test_the_handout_has_the_facts_before_each_question_and_no_answer(self):
        text = self.output(*LAB, "--handout")
        self.assertEqual(len(re.findall(r"(?m)^## ", text)), 5)
        for fact in ("| Shared memory of an SM | 228 KiB |", "| Warp slots | 64 warps/SM |"):
            self.assertLess(text.index(fact), text.index("| occupancy.1 |"))
        self.assertEqual(re.findall(r"(?m)^\| ([a-z-]+\.\d+) \| .*\? \|  \|$", text), list(self.key("")))
        self.assertNotIn("agrees", text)
        self.assertLess(text.index("A warp has 32 threads"), text.index("| occupancy.1 |"))
        self.assertIn("a tile of `kib` KiB", text)
        self.assertNotIn("| The floor of the task |", text)  # it is the answer to a question
        self.assertRegex(text, "(?s)Active warps.*Eligible warps.*The gain")

    def test_a_seed_gives_each_student_other_values(self):
        keys = [tuple(self.key(seed).values()) for seed in "12347"]
        self.assertEqual(len(set(keys)), 5)
        self.assertEqual(self.output(*LAB, "--key", "--seed", "1"), rendered(*LAB, "--key", "--seed", "1").stdout)


class InABrowser(LabTest):
    def setUp(self):
        super().setUp()
        self.page = shared_browser(Browser)
        self.page.download_into(self.folder)

    def open(self, *arguments):
        self.path = self.temporary_folder() / "handout.html"
        self.output(*arguments, "--log-file", self.path)
        self.page.open(self.path, width=360)

    def answer(self, typed):
        self.page.evaluate(f"""Object.entries({json.dumps(typed)}).forEach(([name, text]) => {{
            const input = document.querySelector(`input[name="${{name}}"]`);
            input.value = text;
            input.dispatchEvent(new Event("input"));
        }})""")

    def hand_in(self, student):
        self.answer({"student": student})
        self.page.on(".save", "click()")
        deadline = time.monotonic() + 30
        while not list(self.folder.glob("*.json")) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual(self.page.errors(), [])
        return json.loads(next(self.folder.glob("*.json")).read_text())

    def test_a_student_predicts_sees_the_measurement_and_hands_in(self):
        key = self.key("7")
        self.open(*LAB, "--handout", "--seed", "7")
        self.assertEqual(self.page.requests(), [self.page.address])
        self.assertNotIn("Measured:", self.page.on("main", "textContent"))
        self.answer(key | {"occupancy.1": "lots"})
        self.page.on("form", "requestSubmit()")
        self.assertNotIn("Measured:", self.page.on("main", "textContent"))
        self.answer({"occupancy.1": "2%"})
        self.page.evaluate("document.querySelectorAll('form').forEach(form => form.requestSubmit())")
        self.assertEqual(self.page.texts("main .badge"), ["wrong"] + ["right"] * (len(key) - 1))
        self.assertIn("Working it out", self.page.on(".solution", "textContent"))
        self.assertEqual(
            self.page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth"), 0
        )

        self.page.open(self.path)
        self.assertEqual(self.page.texts(".score"), [f"{len(key) - 1} of {len(key)} right"])
        self.hand_in("Ada Lovelace")
        (row,) = self.marks()
        self.assertEqual((row["student"], row["seed"], row["correct"]), ("Ada Lovelace", "7", str(len(key) - 1)))

    def test_the_key_shows_everything(self):
        self.open(*LAB, "--key")
        self.assertEqual((len(self.page.texts(".question")), self.page.texts("form")), (len(self.key("")), []))

    def test_answers_as_people_type_them(self):
        self.open(*self.lesson_of_units(), "--handout")
        self.answer({f"units.{i}": typed for i, (_, typed, _) in enumerate(TYPED, 1)})
        self.page.on("form", "dispatchEvent(new Event('submit', {cancelable: true}))")
        self.assert_read_as_meant(answer["guess"] for answer in self.hand_in("a")["answers"])
        self.assertEqual(self.page.evaluate("[document.images.length, 'ran' in window]"), [0, False])
