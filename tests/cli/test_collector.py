"""The real collector, on the stand-in for the driver and CUPTI."""

import json
import os
import socket
import struct
import unittest

import generated_checks
import harness
from stand_in_case import (
    COUNTERS,
    EVERY_LAUNCH,
    INSTRUCTIONS,
    OUTSIDE,
    StandInTest,
    codes,
    loaded,
    mostly_waits,
    overlap_waits,
)

SANITIZED = "WARPGAUGE_COLLECTOR_BUILD" in os.environ
load_tests = overlap_waits


class Scenarios(StandInTest):
    def test_each_pass_sees_what_its_launch_saw(self):
        for options in ([], ["--defer", "no"], ["--cache-control", "none"]):
            self.assertEqual(self.seen("launches 3", *options), [10, 11, 12])

    def test_a_window_larger_than_the_first_loses_no_range(self):
        self.assertEqual(self.seen("launches 40"), list(range(10, 50)))

    def test_a_profiler_that_ended_early_leaves_no_stale_value(self):
        launches = self.profile("launches 40", "--all-launches", "--metrics", f"duration,{INSTRUCTIONS}").launches
        self.assertEqual({launch["metrics"]["duration"] for launch in launches}, {20000})

    def test_after_the_count_the_program_is_left_alone(self):
        self.assertEqual(self.seen("launches 5", "-s", "1", "-c", "2"), [11, 12])

    def test_it_says_how_many_launches_a_filter_passed_over(self):
        report = self.profile("launches 5", *EVERY_LAUNCH, "-s", "3").report
        self.assertIn("Not selected: 3 launches skipped by -s.", report["notes"])

    def test_freed_managed_and_global_memory(self):
        self.assertEqual(self.seen("allocations", "-k", "increment"), [10, 11, 20])
        self.assertEqual(self.seen("allocations", "-k", "count_call", "-s", "1"), [1, 2])

    def test_graphs(self):
        self.assertEqual(self.seen("graph"), [10, 11, 12, 13])

    def test_a_context_that_ends_and_comes_back(self):
        self.assertEqual(self.seen("contexts"), [10, 11, 10, 11])

    def test_threads_that_launch_free_and_capture(self):
        for _ in range(5):
            self.assertEqual(sorted(self.seen("threads")), [100 * t + i for t in range(1, 5) for i in range(5)])

    def test_the_count_is_reached_while_other_threads_launch(self):
        for _ in range(5):
            self.assertEqual([type(value) for value in self.seen("threads", "-c", "3")], [int] * 3)

    def test_a_forked_child_replays_nothing(self):
        self.assertEqual(self.seen("forks"), [10, 11, 12])

    def test_launches_while_a_library_is_loaded_and_unloaded(self):
        self.assertEqual(self.seen("plugin"), list(range(10, 24)))

    def test_check_can_replay_at_exit_after_it_has_replayed_earlier(self):
        checked = self.run_on("frees-between", "check", "--all-launches")
        self.assertIsNone(checked.report["program_failure"], checked.stderr)
        self.assertEqual([launch["passes"] > 0 for launch in checked.launches], [True] * 4)

    @mostly_waits
    def test_a_library_is_loaded_while_the_first_launch_waits_for_its_replay(self):
        checked = self.run_on("loads-slowly", "check", "--all-launches")
        self.assertIn("plugin 21", checked.stdout)
        self.assertEqual([launch["status"] for launch in checked.launches], ["measured"] * 2)

    @mostly_waits
    def test_a_library_is_loaded_during_the_first_replay(self):
        self.assertEqual(sorted(self.seen("loads-meanwhile", STAND_IN_KERNEL_MS=100)), [10, 20])

    @unittest.skipUnless((harness.BUILD / "tests" / "gpu" / "workloads").exists(), "built without NVTX")
    def test_a_launch_with_a_note_is_replayed_at_exit(self):
        launches = self.profile("borrows-a-range", *EVERY_LAUNCH, "--nvtx-include", "step").launches
        self.assertEqual([loaded(launch) for launch in launches], [10, 10])
        self.assertIn("pushed on another thread", " ".join(launches[1]["notes"]))

    def test_another_process_on_the_gpu_earns_a_note(self):
        for mode in ("kernel", "application"):
            arguments = (*EVERY_LAUNCH, "--replay-mode", mode, "--", *self.command("scenarios", "launches", "3"))
            for neighbour in ("", "yes"):
                launches = harness.warpgauge_json(*arguments, env=OUTSIDE | {"STAND_IN_NEIGHBOUR": neighbour}).launches
                noted = [sum("Other processes" in note for note in launch["notes"]) for launch in launches]
                self.assertEqual(noted, [bool(neighbour)] * 3)

    def test_an_exit_beside_a_busy_thread(self):
        self.assertEqual(self.seen("ends beside-a-thread"), [10, 11, 12])

    def test_an_abrupt_end_loses_only_what_is_deferred_and_says_so(self):
        report = self.profile("ends abruptly", *EVERY_LAUNCH, code=harness.NOT_MEASURED).report
        self.assertEqual([loaded(launch) for launch in report["launches"]], [10, "skipped", "skipped"])
        self.assertEqual(codes(report), ["lost", "lost"])

    @mostly_waits
    def test_an_idle_program_has_its_launches_replayed_in_the_background(self):
        self.assertEqual(self.seen("ends much-later"), [10, 11, 12])

    def test_cupti_12_and_its_driver(self):
        self.assertEqual(self.seen("launches 3", STAND_IN_CUPTI=12), [10, 11, 12])

    def test_sessions_follow_each_other(self):
        lines = harness.run(*self.command("sessions", injected=False)).stdout.splitlines()
        expected = [
            "1 cubin",
            "1 increment 11 11 ",
            "1 increment 12 12 ",
            "2 cubin",
            "2 count_call 4 4 ",
            "2 count_call 5 5 ",
        ]
        self.assertEqual(lines, [*expected, "3 cubin", "3 increment 17 17 ", "3 increment 18 18 ", "results 19 9"])


class Generated(StandInTest):
    def test_mixed_programs_give_the_same_and_every_launch_is_right(self):
        for first in range(1000, 1100 if SANITIZED else 1200, 25):
            with self.subTest(first):
                generated_checks.check(
                    self, first, self.command("generated", str(first), "25"), COUNTERS[0], env=OUTSIDE
                )


class Handshake(StandInTest):
    """The test plays a launcher of another version. test_launcher.py has the opposite case."""

    HEADER = struct.Struct("=3Q")
    HELLO, REQUEST, TROUBLE = 0, 1, 13

    def receive(self, stream):
        kind, text_size, _ = self.HEADER.unpack(stream.read(self.HEADER.size))
        return kind, json.loads(stream.read(text_size))

    def answer_hello(self, request):
        """Returns what the collector says next. Without a request, the socket is closed in place of an answer."""
        path, calls = self.temporary_folder() / "socket", self.folder / "calls"
        command = self.command("scenarios", "launches", "3", WARPGAUGE_SOCKET=path, STAND_IN_CALLS=calls)
        with socket.create_server(str(path), family=socket.AF_UNIX) as listener, harness.Process(command) as program:
            listener.settimeout(harness.DEFAULT_TIMEOUT)
            with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                connection.settimeout(harness.DEFAULT_TIMEOUT)
                kind, hello = self.receive(stream)
                self.assertEqual(kind, self.HELLO)
                self.assertRegex(hello["protocol"], r"^[\d.]+ \(protocol \d+\)$")
                said = None
                if request is not None:
                    text = json.dumps(request).encode()
                    connection.sendall(self.HEADER.pack(self.REQUEST, len(text), 0) + text)
                    said = self.receive(stream)
            ran = program.finish()
        self.assertEqual((ran.code, ran.stdout, ran.stderr), (0, "13\n", ""))
        self.assertFalse(calls.exists(), "the collector called the driver or CUPTI")
        return said

    def test_a_request_of_another_version_is_refused_and_the_program_runs_on(self):
        for request, version in (({"protocol": "9.9.9 (protocol 7)"}, "9.9.9"), ({}, "0.1.0 (protocol 1)")):
            kind, trouble = self.answer_hello(request)
            self.assertEqual((kind, trouble["problem"]["code"]), (self.TROUBLE, "cannot-measure"))
            self.assertIn(f"was started by warpgauge {version}", trouble["problem"]["detail"])

    def test_a_collector_that_is_refused_leaves_the_program_alone(self):
        self.assertIsNone(self.answer_hello(None))
