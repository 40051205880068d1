"""Every way of launching a kernel is measured by kernel replay, in one run.

test_full_set.py has two contexts, and a reset of the device.
"""

from gpu_case import ONE_PASS_AND_SASS, GpuTest, alone, program


class Launches(GpuTest):
    def check(self, mode, expected, any_order=False):
        return self.check_every_launch(program("launch_kinds", mode), expected, any_order=any_order)

    def test_cooperative(self):
        self.check("cooperative", [10, 11])

    def test_cluster(self):
        self.check("cluster", [10 + 2, 13 + 4])

    def test_per_thread_stream(self):
        self.check("per_thread", [10, 11])

    def test_arguments_in_extra(self):
        self.check("extra", [10, 11])

    def test_jit_module(self):
        self.check("jit", [10, 11 + 1, 20, 21 + 1])

    def test_many_threads(self):
        self.check("threads", [start + launch for start in range(10, 90, 10) for launch in range(3)], any_order=True)

    @alone
    def test_contexts_that_take_turns_after_two_passes(self):
        command = program("launch_kinds", "contexts_in_pairs")
        profiled = self.profile(command, *ONE_PASS_AND_SASS, "--all-launches", "--defer", "no")
        self.assertEqual([launch["passes"] for launch in profiled.launches], [1] * 8)
        self.assert_durations_match_repeats(profiled)

    def test_child_process(self):
        profiled = self.check("child", [10, 11, 20, 21, 30, 31], any_order=True)
        self.assertEqual(len({str(launch["process"]) for launch in profiled.launches}), 2)

    def test_printf_appears_once(self):
        self.assertEqual(self.check("printf", [10, 11]).stdout.count("the kernel says"), 2)

    def test_atomic_queue(self):
        self.check("queue", [10, 11])
