"""The real collector, on the stand-in for the driver and CUPTI."""

import collections
import concurrent.futures
import json
import os
import re
import socket
import struct
import unittest

import generated_checks
import harness
from browser import Browser
from stand_in_case import (
    COUNTERS,
    EVERY_LAUNCH,
    INSTRUCTIONS,
    LIBRARIES,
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


class LongWork(StandInTest):
    def within(self, seconds, launches, milliseconds, *arguments):
        options = (*arguments, "--time-budget", str(seconds))
        return self.profile(
            f"launches {launches}", *options, code=harness.NOT_MEASURED, STAND_IN_KERNEL_MS=milliseconds
        )

    def test_a_budget_goes_to_the_most_telling_counters_and_the_rest_is_missing(self):
        profiled = self.within(2, 1, 400, "--set", "detailed", "--metrics", ",".join(COUNTERS))
        (launch,) = profiled.launches
        self.assertEqual((launch["status"], codes(profiled.report)), ("partial", ["time-budget"]))
        self.assertIn("some counters, instruction counts", launch["problem"])
        self.assertIsNotNone(launch["metrics"]["duration"])
        self.assertIn(COUNTERS[0], launch["missing"])
        self.assertLess(profiled.seconds, 4.5)

    def test_launches_beyond_the_budget_are_skipped(self):
        profiled = self.within(0.5, 6, 200, *EVERY_LAUNCH, "--defer", "no")
        self.assertEqual(profiled.launches[0]["status"], "partial")
        self.assertEqual(profiled.launches[-1]["status"], "skipped")
        self.assertEqual(set(codes(profiled.report)), {"time-budget"})

    def test_an_ample_budget_changes_nothing(self):
        self.assertEqual(self.seen("launches 3", "--time-budget", "100"), [10, 11, 12])

    @mostly_waits
    def test_a_log_gets_a_line_now_and_then_with_the_time_left(self):
        profiled = self.profile("launches 1", *EVERY_LAUNCH[:-1], ",".join(COUNTERS), STAND_IN_KERNEL_MS=2800)
        self.assertRegex(profiled.stderr, r"^warpgauge: increment: pass \d of 2, about \d+ s left\n$")


class SeveralRuns(StandInTest):
    def test_application_replay_merges_its_runs(self):
        self.assertEqual(self.seen("launches 2", "--replay-mode", "application"), [10, 11])

    def test_runs_that_differ_give_no_value(self):
        profiled = self.run_on(f"changes {self.folder}/marker", *EVERY_LAUNCH, "--replay-mode", "application")
        self.assert_exit(profiled, harness.NOT_MEASURED)
        self.assertEqual([loaded(launch) for launch in profiled.launches], ["skipped", "skipped"])
        self.assertEqual(set(codes(profiled.report)), {"runs-differ"})

    def test_the_last_launch_is_found_by_a_first_run(self):
        (launch,) = self.profile("launches 4", *EVERY_LAUNCH[1:], "--last").launches
        self.assertEqual(loaded(launch), 13)

    def test_launches_are_listed_without_a_replay(self):
        report = self.profile("allocations", "launches").report
        self.assertEqual({row["name"]: row["calls"] for row in report["kernels"]}, {"increment": 3, "count_call": 3})


class Rounds(StandInTest):
    RULE = """schema: 1
rule: large
when: smsp__inst_executed.sum > 57 and stand_in__a.sum + stand_in__b.sum > 117
message: '{stand_in__c.sum}'
"""

    def check(self, launches, *arguments):
        rules = self.folder / "large.yaml"
        rules.write_text(self.RULE)
        return self.profile(
            f"launches {launches}", "check", "--all-launches", "--rules", rules, *arguments, code=harness.VIOLATION
        )

    def test_only_undecided_launches_get_more_and_the_verdict_is_the_same(self):
        in_rounds, full = self.check(50), self.check(50, "-o", self.folder / "full")
        self.assertEqual([launch["passes"] for launch in in_rounds.launches], [2] * 48 + [2 + 5] * 2)
        self.assertEqual([launch["passes"] for launch in full.launches], [5] * 50)
        items, all_items = (
            [item | {"accept": ""} for item in run.report["kernels"][0]["items"]] for run in (in_rounds, full)
        )
        self.assertEqual(items, all_items)
        self.assertIn(("large", "59"), [(item["rule"], item["message"]) for item in items])

    def test_many_undecided_launches_get_only_what_they_lack(self):
        self.assertEqual([launch["passes"] for launch in self.check(100).launches], [2] * 48 + [5] * 52)

    def test_a_few_launches_get_all_at_once(self):
        self.assertEqual([launch["passes"] for launch in self.check(3).launches], [5] * 3)

    def test_the_page_of_a_live_check_has_every_counter(self):
        page, rules = self.folder / "page.html", self.write("large.yaml", self.RULE)
        options = ("--rules", rules, "--all-launches", "--format", "html", "--log-file", page)
        self.output("check", *options, "--", *self.command("scenarios", "launches", "50"), code=1, env=OUTSIDE)
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(page)
        self.assertEqual((browser.texts(".check h2 .badge"), browser.errors()), (["failed"], []))
        self.assertIn("[large]", browser.on(".check .entry", "textContent"))
        self.assertIn("5 passes", browser.on(".answer", "textContent"))

    def test_a_rule_says_what_it_lacks(self):
        capture = self.folder / "run.wgcap"
        self.profile("launches 1", "-o", capture, "--metrics", "stand_in__a.sum")
        (launch,) = harness.warpgauge_json("check", capture, "--rules", self.write("large.yaml", self.RULE)).launches
        self.assertEqual(launch["lacks"]["large"], ["smsp__inst_executed.sum", "stand_in__b.sum", "stand_in__c.sum"])


class Failures(StandInTest):
    def test_a_known_cause_has_its_code_and_remedy_also_in_the_capture(self):
        capture, log = self.folder / "run.wgcap", self.folder / "debug.log"
        options = (*EVERY_LAUNCH, "-o", capture, "--debug-log", log)
        report = self.profile("launches 1", *options, code=harness.NOT_MEASURED, STAND_IN_COUNTERS=35).report
        (problem,) = report["launches"][0]["problem_details"]
        self.assertEqual(problem["code"], "counters-forbidden")
        self.assertIn("cuptiRangeProfilerStart", problem["detail"])
        self.assertIn("CAP_PERFMON", problem["remedy"])
        self.assertEqual(report["launches"][0]["problem"], f"{problem['detail']} {problem['remedy']}")
        self.assertEqual(harness.warpgauge_json("report", capture).launches[0]["problem_details"], [problem])
        self.assertIn("cuptiRangeProfilerStart failed", log.read_text())

    def fail_once(self, call):
        log = self.folder / call
        ran = self.run_on("graph", *EVERY_LAUNCH, "--debug-log", log, STAND_IN_FAIL=call)
        return call, ran, log.read_text()

    def test_under_wsl_the_remedy_is_that_of_windows(self):
        options = {"STAND_IN_COUNTERS": 35, "WSL_DISTRO_NAME": "Ubuntu"}
        (launch,) = self.profile("launches 1", *EVERY_LAUNCH, code=harness.NOT_MEASURED, **options).launches
        self.assertIn("NVIDIA Control Panel", launch["problem"])

    @unittest.skipIf(SANITIZED, "it takes too long with a sanitizer")
    def test_whichever_call_fails_the_result_and_every_value_are_right_or_the_failure_is_told(self):
        self.profile("graph", *EVERY_LAUNCH, STAND_IN_CALLS=self.folder / "calls")
        counts = collections.Counter((self.folder / "calls").read_text().split())
        self.assertGreater(len(counts), 55)
        # Of the calls that repeat with every replay, the first, the last and two between.
        calls = [
            f"{name}:{n}"
            for name, count in counts.items()
            for n in range(1, count + 1)
            if n in (1, 3, count // 2, count)
        ]
        outcomes = collections.Counter()
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for call, ran, log in pool.map(self.fail_once, calls):
                with self.subTest(call):
                    outcomes[self.judge_failure(call, ran, log)] += 1
        self.assertGreater(outcomes["told"], len(calls) / 3)
        self.assertLess(outcomes["stopped"], len(calls) / 5)

    def judge_failure(self, call, ran, log):
        self.assertRegex(log, call.partition(":")[0].removesuffix("_v2") + r"\w* failed")
        values = [loaded(launch) for launch in ran.launches]
        for launch, value, right in zip(ran.launches, values, range(10, 14), strict=False):
            self.assertIn(value, (right, "skipped", "partial"))
            self.assertEqual(bool(launch["problem_details"]), launch["status"] != "measured")
        stopped = "program-stopped" in codes(ran.report)
        self.assertIn(ran.stdout, ["12\n14\n", *(["", "12\n"] if stopped else [])], ran.stderr)
        whole = values == [10, 11, 12, 13] and not codes(ran.report)
        self.assertEqual(ran.code, harness.DONE if whole else harness.NOT_MEASURED, ran.stderr)
        return "harmless" if whole else "stopped" if stopped else "told"


class Blocks(StandInTest):
    def blocks(self, *options, program="blocks", **settings):
        settings["LD_LIBRARY_PATH"] = LIBRARIES
        return harness.run(*self.command(program, *options, injected=False, **settings), env=OUTSIDE, timeout=200)

    def test_blocks_end_while_other_threads_launch(self):
        for options in (["--metrics", ",".join([*COUNTERS, INSTRUCTIONS])], ["triage"]):
            ran = self.blocks(*options, program="racing_blocks")
            self.assertEqual((ran.code, ran.stdout, ran.stderr), (0, "60 blocks, 0 wrong results\n", ""))

    @mostly_waits
    def test_a_program_that_must_be_stopped_is_told_why(self):
        options = ("--metrics", ",".join(COUNTERS))
        in_place = {"ATTACH_FIRST": 1, "STAND_IN_EXCLUSIVE": 1}
        self.blocks(*options, **in_place, STAND_IN_CALLS=self.folder / "calls")
        # The last launch of a helper kernel puts the program's memory back.
        last = (self.folder / "calls").read_text().split().count("cuLaunchKernel")
        runs = [
            self.blocks(*options, **in_place, STAND_IN_FAIL=f"cuLaunchKernel:{n}") for n in range(last - 2, last + 1)
        ]
        stopped = [ran for ran in runs if ran.code == harness.NOT_MEASURED]
        self.assertTrue(stopped)
        for ran in stopped:
            self.assertRegex(ran.stderr, "warpgauge: The program was stopped, because .* out of the block")

    def test_each_sees_the_value_of_its_launch_and_leaves_the_result(self):
        ran = self.blocks("--metrics", ",".join(COUNTERS))
        self.assertEqual((ran.code, ran.stderr), (0, ""))
        for counter in COUNTERS:
            self.assertEqual(re.findall(rf'"{counter}":(\d+)', ran.stdout), ["12", "13", "14"])
        self.assertIn("result 15", ran.stdout)

    @mostly_waits
    def test_a_library_is_loaded_while_a_launch_waits_for_its_replay(self):
        options = ("--all-launches", "--metrics", ",".join(COUNTERS))
        ran = self.blocks(*options, program="block_around_plugin")
        self.assertEqual((ran.code, ran.stderr), (0, ""))
        for counter in COUNTERS:
            self.assertEqual(re.findall(rf'"{counter}":(\d+)', ran.stdout), ["10", "20"])
        self.assertEqual(re.findall(r"(?:plugin|result) (\d+)", ran.stdout), ["21", "11"])

    def test_a_bad_option_is_an_exception(self):
        self.assertRegex(self.blocks("--set", "most").stdout, "^bad-input: .*most")
