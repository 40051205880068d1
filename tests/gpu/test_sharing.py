"""Other runs, tools and processes on the same GPU."""

import contextlib
import fcntl
import itertools
import os
from pathlib import Path

import harness
from gpu_case import EVERY_FFMA, FULL, ONE_PASS_AND_SASS, ONLY_FFMA, GpuTest, alone, our_cupti, program, run_plain

WAITING_BYTE = 1  # see gpu_lock.cpp


@contextlib.contextmanager
def waiter_that_never_steps_up():
    """Makes every run give up the counters after each launch, and get them back at once."""
    harness.warpgauge("--metrics", "duration", "--", *program("launch_kinds", "plain"))  # creates the queue
    with contextlib.ExitStack() as stack:
        for queue in Path("/tmp").glob("warpgauge-GPU-*.lock"):
            fcntl.lockf(stack.enter_context(queue.open("rb")), fcntl.LOCK_SH, 1, WAITING_BYTE)
        yield


class Sharing(GpuTest):
    def profile_at_once(self, count, command, *arguments):
        plain = run_plain(command)
        with contextlib.ExitStack() as stack:
            processes = [stack.enter_context(harness.start_json(*arguments, "--", *command)) for _ in range(count)]
            runs = [process.finish() for process in processes]
        for profiled in runs:
            self.assert_exit(profiled, harness.DONE)
            self.assert_same_output(profiled, plain)
        return runs

    def test_two_runs_at_once_queue(self):
        for profiled in self.profile_at_once(2, program("sequences", "alternate"), *EVERY_FFMA, "--defer", "no"):
            self.assert_rounds(profiled, [10, 20, 11, 21, 12])

    @alone
    def test_runs_that_queue_keep_their_samples(self):
        for profiled in self.profile_at_once(3, program("workloads", "zoo"), *FULL, "-k", "saxpy|copy_|transpose"):
            self.assertEqual([launch["samples"] > 0 for launch in profiled.launches], [True] * 5)

    @alone
    def test_contexts_end_while_another_run_has_the_counters(self):
        for profiled in self.profile_at_once(3, program("launch_kinds", "reset"), "--all-launches", "--defer", "no"):
            self.assert_rounds(profiled, [10, 11, 20, 21])

    @alone
    def test_a_run_that_gives_way_keeps_its_durations(self):
        with waiter_that_never_steps_up():
            profiled = self.profile(program("workloads", "zoo"), *ONE_PASS_AND_SASS, "--defer", "no")
        self.assertIn("waiting for another", profiled.stderr)
        self.assert_durations_match_repeats(profiled)

    @alone
    def test_a_run_that_gives_way_keeps_its_counts(self):
        with_sass = (*ONLY_FFMA, *ONE_PASS_AND_SASS)
        with waiter_that_never_steps_up():
            for metrics, defer in itertools.product((ONLY_FFMA, with_sass, ()), ("yes", "no")):
                profiled = self.profile(program("sequences", "alternate"), *metrics, "--all-launches", "--defer", defer)
                self.assertIn("waiting for another", profiled.stderr)
                self.assert_rounds(profiled, [10, 20, 11, 21, 12])

    @alone
    def test_counters_held_by_another_tool(self):
        # The benchmark's baseline keeps the counters from its first launch on, and knows nothing of our queue.
        cupti = our_cupti().parent
        holder = {
            "CUDA_INJECTION64_PATH": str(harness.BUILD / "tests/bench/baseline.so"),
            "LD_LIBRARY_PATH": f"{cupti}:{os.environ.get('LD_LIBRARY_PATH', cupti)}",
            "BASELINE_COUNTERS": str(harness.ROOT / "tests/bench/counters.txt"),
            "BASELINE_KERNELS": "step",
            "BASELINE_COUNT": "1",
            "BASELINE_OUTPUT": os.devnull,
        }
        with harness.Process(program("faults", "linger"), env=holder) as other_tool:
            other_tool.wait_for_output("rounds ")
            for options in (FULL, ("--replay-mode", "application")):
                profiled = self.profile(program("launch_kinds", "plain"), *options, code=harness.NOT_MEASURED)
                self.assertIn("dcgmi profile --pause", profiled.launches[0]["problem"])
            doctor = harness.warpgauge("doctor")
            self.assert_exit(doctor, harness.NOT_MEASURED)
            self.assertIn("DCGM", doctor.stdout)

    def test_another_process_on_the_gpu_earns_a_note(self):
        with harness.Process(program("faults", "linger")) as neighbour:
            neighbour.wait_for_output("rounds ")
            profiled = self.check_every_launch(program("launch_kinds", "plain"), [20, 21])
        self.assert_noted(profiled.launches[0], "Other processes")
