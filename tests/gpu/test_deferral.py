"""A deferred replay does the work that the program's launch did, whatever the program has done since."""

import signal

import harness
from gpu_case import EVERY_FFMA, GpuTest, alone, program, rounds_of, run_plain, smoke

OVERWRITTEN = [111 * k for k in range(1, 7)]
PENDING = [10, 11, 12, 13, 14]


# A run that waits for the counters makes the others replay at once, and then nothing would be deferred.
@alone
class Deferral(GpuTest):
    @smoke
    def test_inputs_outputs_and_constants_overwritten(self):
        profiled = self.check_every_launch(program("sequences", "overwritten"), OVERWRITTEN)
        notes = [note for launch in profiled.launches for note in launch["notes"]]
        self.assertEqual([note for note in notes if "did not write exactly" in note or "in the same pass" in note], [])

    def test_pool_blocks_reused(self):
        self.check_every_launch(program("sequences", "pool_reuse"), [10, 20, 30, 40])

    def test_crash_reports_pending_launches(self):
        command = program("faults", "crash", len(PENDING))
        plain = run_plain(command, -signal.SIGSEGV)
        profiled = harness.warpgauge_json(*EVERY_FFMA, "--", *command)
        self.assert_same_output(profiled, plain)
        lost = [i for i, launch in enumerate(profiled.launches) if launch["status"] == "skipped"]
        self.assert_rounds(profiled, ["skipped" if i in lost else rounds for i, rounds in enumerate(PENDING)])
        self.assertEqual(rounds_of(profiled.launches[0]), PENDING[0])
        for i in lost:
            self.assertIn("--defer no", profiled.launches[i]["problem"])
        self.assert_exit(profiled, harness.PROGRAM_FAILED)

    def test_abrupt_exit_waits_for_pending_launches(self):
        self.check_every_launch(program("faults", "exit", len(PENDING)), PENDING)

    # Launches that have waited for 2 s are replayed on another thread.
    def test_a_program_may_return_from_main_during_its_first_replay(self):
        for ms in (2150, 2250):
            ran = harness.warpgauge_json("triage", "--experiments", "no", "--", *program("faults", "pause", ms))
            self.assert_exit(ran, harness.DONE)
            self.assertEqual([launch["status"] for launch in ran.launches], ["measured"])

    def test_defer_no_loses_nothing(self):
        self.check_every_launch(program("faults", "exit", len(PENDING)), PENDING, "--defer", "no")
