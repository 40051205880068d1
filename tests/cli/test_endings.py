"""However a program ends, the capture holds its launches or says what it lacks. On the stand-in."""

import os
import signal
import sys
import time

import harness
from harness import DONE, NOT_MEASURED, PROGRAM_FAILED
from stand_in_case import EVERY_LAUNCH, OUTSIDE, PythonTest, StandInTest, codes, loaded, mostly_waits, overlap_waits

load_tests = overlap_waits

SERVER = """
import signal, subprocess, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
worker = subprocess.Popen(sys.argv[1:], start_new_session=True)
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
time.sleep(0.8)
print("served", flush=True)
if signal.sigtimedwait({signal.SIGINT}, 30):
    worker.kill()
    worker.wait()
"""
METRIC = "schema: 1\nmetrics:\n  sampled.number: {title: Number, doc: Of the sample., value: stand_in__a.sum}\n"


def calls(report):
    return sum(kernel["calls"] for kernel in report["kernels"])


class Endings(StandInTest):
    def timeline(self, scenario, code=DONE, **settings):
        return self.profile(scenario, "timeline", "--counters", "no", code=code, **settings).report

    @mostly_waits
    def test_launches_that_ended_a_moment_earlier_are_all_there(self):
        for how, code in (("exit", DONE), ("term", PROGRAM_FAILED), ("kill", PROGRAM_FAILED)):
            report = self.timeline(f"ends idle-then-{how}", code)
            self.assertEqual((calls(report), report["problems"]), (3, []), how)

    def test_what_an_immediate_end_loses_is_counted(self):
        ran = self.run_on("ends abruptly", "timeline", "--counters", "no")
        # The program also copies once each way. It rarely lives until a flush.
        lost = 5 - sum(event["kind"] in ("kernel", "copy") for event in ran.report["events"])
        self.assert_exit(ran, NOT_MEASURED if lost else DONE)
        self.assertEqual([f"its last {lost} launch" in text for text in ran.report["problems"]], [True] * bool(lost))

    def test_a_forked_worker_loses_nothing(self):
        self.assertEqual(calls(self.timeline("worker")), 3)
        for scenario, options in (("worker", ()), ("ends with-_exit", ("--defer", "no"))):
            report = self.profile(scenario, "triage", *options).report
            self.assertEqual([row["calls"] for row in report["ranking"] if row["kind"] == "kernel"], [3])

    @mostly_waits
    def test_a_kernel_that_outlasts_the_program_is_counted(self):
        report = self.timeline("launches 3", NOT_MEASURED, STAND_IN_UNFINISHED=3)
        self.assertEqual(calls(report), 2)
        self.assertIn("lacks 1 launch or copy that had not finished", report["problems"][0])

    def test_a_signal_waits_for_the_records(self):
        command = self.command("scenarios", "waits", "asleep")
        for number in (signal.SIGINT, signal.SIGTERM):
            with harness.start_json("timeline", "--counters", "no", "--", *command, env=OUTSIDE) as process:
                process.wait_for_output("22")
                process.signal_group(number)
                ran = process.finish()
            self.assertEqual((ran.code, ran.stdout, calls(ran.report)), (PROGRAM_FAILED, "22\n", 12))

    @mostly_waits
    def test_a_server_that_kills_its_worker_on_ctrl_c_is_saved(self):
        server = (sys.executable, "-c", SERVER, *self.command("scenarios", "waits", "asleep"))
        for options, code in ((("timeline", "--counters", "no"), DONE), (("triage",), NOT_MEASURED)):
            capture = self.folder / f"{options[0]}.wgcap"
            with harness.start_json(*options, "-o", capture, "--", *server, env=OUTSIDE) as process:
                process.wait_for_output("22")
                process.wait_for_output("served")
                process.signal_group(signal.SIGINT)
                ran = process.finish(timeout=15)
            self.assert_exit(ran, code)
            self.assertNotIn("second time, its output hidden", ran.stderr)
            self.assertEqual(calls(harness.warpgauge_json("timeline", capture).report), 12)

    @mostly_waits
    def test_triage_ranks_and_measures_a_program_that_ends_with_exit(self):
        for how in ("idle-then-exit", "with-_exit", "with-quick_exit"):
            for options in ((), ("--rerun",)):
                report = self.profile(f"ends {how}", "triage", *options).report
                self.assertEqual([row["calls"] for row in report["ranking"] if row["kind"] == "kernel"], [3])
                self.assertEqual([launch["status"] for launch in report["launches"]], ["measured"])

    def test__exit_waits_for_what_is_deferred(self):
        report = self.profile("ends with-_exit", *EVERY_LAUNCH).report
        self.assertEqual([loaded(launch) for launch in report["launches"]], [10, 11, 12])
        self.assertEqual(calls(self.timeline("ends with-_exit")), 3)

    @mostly_waits
    def test_triage_in_one_run_ranks_a_program_that_ends_with_exit(self):
        report = self.profile("ends much-later", "triage", "--no-rerun").report
        self.assertEqual([row["calls"] for row in report["ranking"] if row["kind"] == "kernel"], [3])


class PythonEndings(PythonTest):
    def test_os__exit_loses_nothing(self):
        ran = self.python("import os\nlaunch(load())\nos._exit(0)", "triage")
        self.assert_exit(ran, DONE)
        self.assertEqual([launch["status"] for launch in ran.launches], ["measured"])
        self.assertEqual([row["calls"] for row in ran.report["ranking"] if row["kind"] == "kernel"], [1])


class Interruptions(StandInTest):
    def interrupt(self, how, *signals, timeout=15, **settings):
        command = self.command("scenarios", "waits", how, **settings)
        with harness.start_json(*EVERY_LAUNCH, "--", *command, env=OUTSIDE) as process:
            process.wait_for_output("22")
            process.signal_group(signals[0])
            for number in signals[1:]:
                time.sleep(0.6)  # signals in quick succession count as one
                process.signal_group(number)
            profiled = process.finish(timeout=timeout)
        self.assert_exit(profiled, harness.PROGRAM_FAILED)
        self.assertNotIn("went on", profiled.stdout)
        return profiled, [loaded(launch) for launch in profiled.launches]

    def test_one_that_interrupts_malloc_does_not_block_the_replay(self):
        _, values = self.interrupt("in-malloc", signal.SIGTERM, timeout=9)  # a blocked replay is given up after 10 s
        self.assertEqual(values, list(range(10, 22)))

    def test_the_first_finishes_what_is_deferred(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            profiled, values = self.interrupt("asleep", number)
            self.assertEqual(values, list(range(10, 22)))
            self.assertIn(f"signal {number.value}", profiled.report["program_failure"])
            self.assertIn("finishing the pending launches", profiled.stderr)

    def test_the_programs_own_handler_runs_afterwards(self):
        profiled, values = self.interrupt("with-a-handler", signal.SIGINT)
        self.assertEqual((values, profiled.stdout), (list(range(10, 22)), "22\nhandled\n"))

    @mostly_waits
    def test_a_program_that_is_launching_loses_at_most_the_launch_that_it_began_last(self):
        _, values = self.interrupt("launching", signal.SIGINT, STAND_IN_KERNEL_MS=5)
        self.assertGreaterEqual(len(values), 12)
        self.assertEqual(values[:-1], list(range(10, 9 + len(values))))

    @mostly_waits
    def test_the_second_ends_at_once_and_says_what_is_lost(self):
        profiled, values = self.interrupt("asleep", signal.SIGINT, signal.SIGINT, STAND_IN_KERNEL_MS=100)
        self.assertEqual(values, [10] + ["skipped"] * 11)
        self.assertEqual(set(codes(profiled.report)), {"lost"})

    def test_a_signal_that_the_program_sends_itself_is_not_held(self):
        self.profile("waits for-itself", *EVERY_LAUNCH, code=harness.PROGRAM_FAILED)

    @mostly_waits
    def test_the_program_gets_a_signal_once_whoever_it_was_sent_to(self):
        pid_file = self.folder / "launcher"
        for group, targets in (
            ("shared-group", [os.killpg]),
            ("shared-group", [os.kill]),
            ("shared-group", [os.kill, os.killpg]),  # as `timeout` does
            ("own-group", [os.killpg]),
        ):
            scenario = self.command("scenarios", "counts-signals", group)
            command = ("sh", "-c", 'echo $PPID > "$0"; exec "$@"', pid_file, *scenario)
            with self.subTest(group, targets=targets), harness.start_json("--", *command, env=OUTSIDE) as process:
                process.wait_for_output("11")
                launcher = int(pid_file.read_text())
                for send in targets:
                    send(launcher, signal.SIGINT)
                self.assertEqual(process.finish().stdout, "11\n1 signals\n")


class Processes(StandInTest):
    def test_a_child_does_not_wait_for_the_counters_of_its_parent(self):
        (self.folder / "metric.yaml").write_text(METRIC)
        report = self.profile("spawns", "timeline", "--rules", self.folder).report
        self.assertEqual(calls(report), 3)
        self.assertRegex(" ".join(report["notes"]), r"Process \d+ has no sampled counters")

    def test_one_after_another_both_are_sampled(self):
        (self.folder / "metric.yaml").write_text(METRIC)
        twice = ("sh", "-c", '"$@"; "$@"', "sh", *self.command("scenarios", "lasts", "10"))
        report = harness.warpgauge_json("timeline", "--rules", self.folder, "--", *twice, env=OUTSIDE).report
        self.assertEqual(len(report["series"]), 2, report["notes"])

    def test_on_wsl_calls_and_kernels_are_on_one_clock(self):
        events = self.profile("launches 3", "timeline", "--counters", "no", STAND_IN_WSL=1).report["events"]
        self.assertEqual({event["kind"] for event in events}, {"kernel", "copy", "call"})
        self.assertLess(max(event["end_ns"] for event in events) - min(event["start_ns"] for event in events), 5e9)
