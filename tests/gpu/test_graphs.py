"""Kernel nodes of CUDA graphs are measured one by one, and stream capture is never disturbed.

test_full_set.py has the plain captured graph, and a capture on another thread.
"""

import harness
from gpu_case import GpuTest, program


class Graphs(GpuTest):
    def check(self, mode, expected, direct_launches=0, **options):
        profiled = self.check_every_launch(program("graphs", mode), expected, **options)
        in_graph = [launch["graph_node"] for launch in profiled.launches]
        self.assertEqual(in_graph, [i >= direct_launches for i in range(len(expected))])
        return profiled

    def test_kernel_node_set_params(self):
        self.check("set_params", [10, 20, 21])

    def test_executable_update(self):
        self.check("update", [10, 20])

    def test_memcpy_and_memset_nodes(self):
        self.check("copies", [10 + 3, 14 + 3])

    def test_allocation_nodes(self):
        self.check("allocation", [10, 11])

    def test_every_kind_of_node_in_the_runner(self):
        profiled = self.check("on_managed", [10 + 3, 14 + 5])
        self.assertNotIn("other values", str([launch["notes"] for launch in profiled.launches]))

    def test_application_replay_in_the_runner(self):
        self.check_every_launch(program("graphs", "on_managed"), [10 + 3, 14 + 5], "--replay-mode", "application")

    def test_launch_during_its_own_threads_capture_is_skipped(self):
        profiled = self.check("capture_here", ["skipped", 20], direct_launches=1, code=harness.NOT_MEASURED)
        self.assertIn("captured", profiled.launches[0]["problem"])
