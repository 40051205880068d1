"""`triage`, on recordings of whole programs and on the stand-in."""

import concurrent.futures
import csv
import json
import re

import harness
from cli_case import RECORDINGS, ZOO, CliTest, edited_copy
from stand_in_case import OUTSIDE, StandInTest, codes

PIPELINE, TRAINING, SIZES = (RECORDINGS / "programs" / f"{name}.wgcap" for name in ("pipeline", "training", "sizes"))


class Recorded(CliTest):
    def ranked(self, *arguments):
        return json.loads(self.output("triage", *arguments, "--format", "json"))

    def test_the_top_rows_promise_what_their_fixes_gained(self):
        measured_gain = 33.9e6 - 9.45e6  # `pipeline` less `pipeline fixed`, on the GPU of the recording
        top = self.ranked(PIPELINE)["ranking"][:3]
        self.assertEqual([row["cause"] for row in top], ["pageable memory", "uncoalesced accesses", "double precision"])
        self.assert_close(sum(row["recoverable_ns"] for row in top), measured_gain, 1 / 3)

    def test_launches_picked_by_position_do_not_rank_the_whole_program(self):
        self.assertIn("Fix first: a chain to fuse", self.output("report", TRAINING, "--page", "summary"))
        for picking in (["-s", "29", "-c", "1"], ["-c", "2"], ["-s", "84"]):
            text = self.output("report", TRAINING, *picking, "--page", "summary")
            self.assertIn("against a floor of", text)
            self.assertNotRegex(text, "Fix first|could drop")
            self.assertNotIn("Fix first", self.output("report", TRAINING, *picking, "--format", "html"))

    def test_under_a_name_filter_the_headlines_speak_of_the_selection(self):
        text = " ".join(self.output("triage", PIPELINE, "-k", "brighten").split())
        self.assertIn("2.16 ms in the selected kernels. Fix first among these rows: copy host to device", text)
        rows = [
            row for row in self.ranked(PIPELINE)["ranking"] if row["kind"] == "kernel" and row["name"] != "brighten"
        ]
        self.assertIn(f"leaves out {sum(row['total_ns'] for row in rows) / 1e6:.2f} ms of kernel time", text)
        self.assertNotRegex(self.output("triage", PIPELINE), "selected|among these|leaves out")

    def test_a_launch_says_when_its_time_in_the_program_is_far_from_its_replay(self):
        notes = {
            launch["id"]: note
            for launch in json.loads(self.output("report", TRAINING, "--format", "json"))["launches"]
            for note in launch["notes"]
            if note.startswith("In the program")
        }
        self.assertEqual(list(notes), [32, 83, 93])
        self.assertRegex(notes[32], "took 11.2 us, against 14.8 us replayed.* already be in L2")
        self.assertRegex(notes[93], "took 35.3 us, against 27.5 us replayed.* share the GPU")

    def test_a_kernel_that_was_measured_only_briefly_is_not_called_clear(self):
        brief = [row for row in self.ranked(TRAINING)["ranking"] if row["cause"] == "measured only briefly"]
        self.assertTrue(brief)
        for row in brief:
            text = self.output("report", TRAINING, "-s", str(row["launch"]), "-c", "1", "--page", "summary")
            self.assertIn("not evaluated", text)
            self.assertNotIn("No findings", text)

    def test_a_training_step_fits_one_screen(self):
        for columns in ("60", "100", "160"):
            text = self.output("triage", TRAINING, env={"COLUMNS": columns})
            self.assertLessEqual(len(text.splitlines()), 100)
            self.assertRegex(text, r"\[\d\d more rows\]")
            self.assertIn("warpgauge --set full -k ", text)
        self.assertNotIn("more rows", self.output("triage", TRAINING, "--top", "99"))

    def test_the_last_row_says_how_much_of_the_rest_is_near_its_floor(self):
        rest = self.ranked(TRAINING)["ranking"][5:]
        near_floor = sum(row["total_ns"] for row in rest if row["headroom"] and row["recoverable_ns"] == 0)
        said = re.search(r"more rows\] +([\d.]+) ms near its floor", self.output("triage", TRAINING, "--top", "5"))
        self.assert_close(float(said[1]) * 1e6, near_floor, 0.01)

    def test_an_origin_does_not_repeat_its_row(self):
        text = self.output("triage", TRAINING, "--by", "operator")
        self.assertRegex(text, r"x +aten::softmax .*\n +torch_models.py:31 16x12x512x512\n")

    def test_a_range_alone_is_an_origin(self):
        self.assertIn("\n  from the range work\n", self.output("triage", RECORDINGS / "programs" / "starved.wgcap"))

    def test_nobody_is_told_to_compile_a_library_with_lines(self):
        text = self.output("triage", TRAINING)
        self.assertIn("[integer-division]", text)
        self.assertNotIn("-lineinfo", text)

    def test_every_kernel_has_a_row_a_short_name_and_its_origin(self):
        report = self.ranked(TRAINING)
        gains = [row["recoverable_ns"] or 0 for row in report["ranking"]]
        self.assertEqual(gains, sorted(gains, reverse=True))
        rows = [row for row in report["ranking"] if row["kind"] == "kernel"]
        self.assertEqual(sum(row["calls"] for row in rows), 667)
        self.assertEqual(len({row["name"] for row in rows}), len({launch["mangled"] for launch in report["launches"]}))
        self.assertLess(max(len(row["name"]) for row in rows), 55)
        for row in rows:
            self.assertEqual(report["launches"][row["launch"]]["mangled"], row["mangled"])
            self.assertTrue(row["origin"]["operator"].startswith("aten::"), row["name"])
            self.assertLessEqual(row["recoverable_ns"], row["total_ns"])
        (gelu,) = (row["origin"] for row in rows if row["name"] == "gelu_backward<bf16>")
        self.assertRegex(f"{gelu['backward']} {gelu['file']}", r"GeluBackward0 .*/torch_models.py")

    def test_a_note_says_what_is_assumed_or_unknown(self):
        def notes(recording=TRAINING, *options, **fields):
            def edit(_kind, record):
                if "origins" in record and "scopes" in record:
                    record.update(fields)
                    for origin in record["origins"] if "forgets" in fields else ():
                        origin["file"] = "" if origin["backward"] else origin["file"]

            copy = edited_copy(recording, self.temporary_folder() / "edited.wgcap", edit)
            return " ".join(self.output("triage", copy, *options).partition("note:")[2].split())

        self.assertNotRegex(notes(), "other ranks|no line|may be off")
        self.assertIn("5 ms of pauses", notes(removed_ns=9000000, assumed_waits_ns=5000000))
        self.assertIn("of the backward pass has no line", notes(forgets=True))
        # The GPU is idle for 7% of this step, so its gaps cannot be off by much.
        self.assertNotIn("may be off", notes(uncertain_ns=9000000))
        decode = (RECORDINGS / "programs" / "remedies.wgcap", "--nvtx-include", "decode")
        self.assertIn("may be off by about 2 ms", notes(*decode, uncertain_ns=2000000))

    def test_the_rows_hold_all_of_the_time(self):
        for capture in (TRAINING, PIPELINE):
            report = self.ranked(capture)
            whole = report["totals"]["busy_ns"] + report["totals"]["idle_ns"]
            self.assert_close(sum(row["total_ns"] for row in report["ranking"]), whole, 0.001)
            self.assertIn("other idle time", [row["name"] for row in report["ranking"]])

    def test_each_grouping_has_the_same_total(self):
        totals = {}
        for by in ("kernel", "operator", "module", "range"):
            rows = [row for row in self.ranked(TRAINING, "--by", by)["ranking"] if row["kind"] == by]
            totals[by] = sum(row["calls"] for row in rows), round(sum(row["total_ns"] for row in rows), -4)
        self.assertEqual(len(set(totals.values())), 1, totals)
        self.assertEqual({row["name"].partition("/")[0] for row in rows}, {"step"})

    def test_one_long_launch_does_not_speak_for_twenty_short_ones(self):
        (row,) = (row for row in self.ranked(SIZES)["ranking"] if row["kind"] == "kernel")
        each = {job["calls"]: job["total_ns"] / job["calls"] for job in row["jobs"]}
        self.assertGreater(each[1], 10 * each[20])
        self.assertEqual(len({job["launch"] for job in row["jobs"]}), 2)

    def test_filters_apply_to_a_capture(self):
        names = [row["name"] for row in self.ranked(PIPELINE, "-k", "rotate")["ranking"] if row["kind"] == "kernel"]
        self.assertEqual(names, ["rotate"])
        self.assert_refused(["triage", PIPELINE, "--nvtx-include", "frame"], "frames", code=harness.NOT_MEASURED)

    def test_a_plain_capture_shows_what_it_lacks(self):
        report = self.ranked(ZOO)
        self.assertEqual((report["totals"]["idle_ns"], report["totals"]["untimed_launches"]), (None, 3))
        self.assertEqual({row["origin"]["operator"] for row in report["ranking"]}, {None})
        text = self.output("report", ZOO, "--page", "summary")
        self.assertLess(text.index("Fix first: atomic_hotspot"), text.index("[0] "))
        self.assertIn("3 more times (not measured)", " ".join(text.split()))

    def test_without_counters_nothing_is_promised_and_guesses_say_so(self):
        def deny(kind, record):
            if kind == "launch":
                denial = {"code": "counters-forbidden", "detail": "No counters.", "remedy": "Run as root."}
                record.update(status="partial", problems=[denial], counters=record["facts"])
                record.pop("counts", None), record.pop("samples", None)

        text = self.output("triage", self.edited_zoo(deny), code=harness.NOT_MEASURED)
        self.assertRegex(text, r"n/a +137 us .* n/a +small_grid +perhaps too small a grid")
        self.assertIn("floor is not known", text)
        self.assertNotIn("Nothing was found", text)

    def test_csv_has_the_rows_of_the_json(self):
        rows = list(csv.DictReader(self.output("triage", PIPELINE, "--csv").splitlines()))
        expected = [
            (row["name"], str(row["recoverable_ns"]).replace("None", "")) for row in self.ranked(PIPELINE)["ranking"]
        ]
        self.assertEqual([(row["Name"], row["Recoverable (ns)"]) for row in rows], expected)

    def test_a_digest_is_small_and_has_the_answer(self):
        for capture in (ZOO, RECORDINGS / "libraries.wgcap", RECORDINGS / "fitting.wgcap"):
            text = self.output("report", capture, "--format", "digest")
            self.assertLess(max(len(line.encode()) for line in text.splitlines()), 1900)
        (launch,) = json.loads(self.output("report", ZOO, "-k", "transpose", "-c", "1", "--format", "digest"))[
            "launches"
        ]
        self.assertEqual(
            (launch["findings"][0]["rule"], launch["findings"][0]["line"]), ("shared-bank-conflicts", "workloads.cu:36")
        )
        self.assert_close(launch["metrics"]["headroom"], 2.7, 0.02)

    def test_a_digest_says_which_gains_are_measured_and_which_are_upper_bounds(self):
        def marks(form):
            launches = json.loads(self.output("report", RECORDINGS / "causes.wgcap", "--format", form))["launches"]
            return [
                (entry["basis"], entry.get("at_most", False))
                for launch in launches
                for entry in launch["time_account"] + launch["findings"]
                if entry.get("severity", "warning") == "warning" and {"ns", "estimated_speedup"} & entry.keys()
            ]

        self.assertEqual(marks("digest"), marks("json"))
        self.assertLessEqual({("measured", True), ("measured", False), ("estimated", False)}, set(marks("digest")))

    def test_bad_usage(self):
        self.assert_refused(["triage"], "a capture, or a program")
        self.assert_refused(["triage", "python", "train.py"], "put -- before it")
        self.assert_refused(["triage", PIPELINE, "--by", "line"], "operator")


class Live(StandInTest):
    def triage(self, *options, code=harness.DONE, **settings):
        return self.profile("launches 12", "triage", *options, code=code, **settings)

    def test_a_second_run_is_announced_and_its_output_hidden(self):
        ranked = self.triage("--rerun")
        self.assertIn("a second time", ranked.stderr)
        (row,) = (row for row in ranked.report["ranking"] if row["kind"] == "kernel")
        self.assertEqual((row["name"], row["calls"], row["total_ns"], row["launch"]), ("increment", 12, 12000, 0))
        self.assertEqual(len(ranked.launches), 1)

    def test_the_program_runs_once_and_none_of_our_work_is_counted(self):
        log = self.folder / "runs"
        script = f"echo ran >> {log}; exec " + " ".join(map(str, self.command("scenarios", "launches", "12")))
        for runs, options in enumerate(((), ("--no-rerun",)), 1):
            report = harness.warpgauge_json("triage", *options, "--", "sh", "-c", script, env=OUTSIDE).report
            self.assertEqual(log.read_text(), "ran\n" * runs)
            work = {row["name"]: row["calls"] for row in report["ranking"] if row["kind"] != "program"}
            self.assertEqual(work, {"increment": 12, "copy host to device": 1, "copy device to host": 1})
            self.assertLess(report["totals"]["idle_ns"], report["totals"]["overhead_ns"])

    # Launches that have waited for 2 s are replayed on another thread. Here that takes over a second.
    def test_a_program_may_return_from_main_at_any_point_of_a_replay(self):
        endings = [f"ends after-{ms} {where}" for ms in (2350, 2500, 2650) for where in ("", "on-a-thread")]
        with concurrent.futures.ThreadPoolExecutor(len(endings)) as pool:
            for ran in pool.map(lambda ending: self.run_on(ending, "triage", STAND_IN_KERNEL_MS=300), endings):
                self.assert_exit(ran, harness.DONE)
                self.assertEqual([launch["status"] for launch in ran.launches], ["measured"])

    def test_a_window_is_reported_and_the_program_runs_on(self):
        for command in (("triage",), ("timeline", "--counters", "no")):
            server = self.command("scenarios", "serves", self.folder / "stop")
            with harness.start_json(*command, "--delay", "2", "--duration", "1", "--", *server, env=OUTSIDE) as process:
                ran = process.finish()
                (self.folder / "stop").touch()
                process_has_ended = harness.wait_until(lambda: not (self.folder / "stop").exists())
            self.assert_exit(ran, harness.DONE)
            self.assertIn("the program runs on as process", ran.stderr)
            self.assertTrue(process_has_ended)
            # It launches ten times a second, so 30 times in all.
            (calls,) = (
                row["calls"] for row in ran.report.get("ranking") or ran.report["kernels"] if "increment" in row["name"]
            )
            self.assertTrue(1 <= calls <= 20, calls)

    def test_a_window_that_the_program_does_not_reach_is_explained(self):
        ranked = self.triage("--delay", "100", code=harness.NOT_MEASURED)
        self.assertIn("in the window of --delay and --duration", ranked.stderr)

    def test_options_that_contradict_each_other(self):
        self.assert_refused(["triage", "--rerun", "--no-rerun", "--", "true"], "--no-rerun forbids")
        self.assert_refused(["triage", "--rerun", "--duration", "1", "--", "true"], "cannot be combined")
        self.assert_refused(["triage", "--delay", "soon", "--", "true"], "positive number of seconds")

    def test_without_counters_it_has_times_and_the_remedy(self):
        capture = self.folder / "denied.wgcap"
        ranked = self.triage("-o", capture, code=harness.NOT_MEASURED, STAND_IN_COUNTERS="35")
        self.assertEqual(codes(ranked.report), ["counters-forbidden"])
        text = " ".join(self.output("triage", capture, code=harness.NOT_MEASURED).split())
        self.assertTrue(re.search(r"n/a 12 us \S+ 12 n/a increment", text), text)
        self.assertRegex(text, "Without counters.*SYS_ADMIN")

    def test_a_second_run_that_differs_is_reported(self):
        once = self.folder / "once"
        first, second = (" ".join(map(str, self.command("scenarios", "launches", n))) for n in ("3", "0"))
        script = f"if [ -e {once} ]; then {second}; else touch {once}; {first}; fi"
        ranked = harness.warpgauge_json("triage", "--rerun", "--", "sh", "-c", script, env=OUTSIDE)
        self.assertEqual((ranked.code, codes(ranked.report)), (harness.NOT_MEASURED, ["runs-differ"]))
        self.assertEqual([row["launch"] for row in ranked.report["ranking"] if row["kind"] == "kernel"], [None])
