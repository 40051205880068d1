"""Every kind of memory is restored between passes, or the launch is skipped with the way out."""

import harness
from gpu_case import ONLY_FFMA, GpuTest, alone, program, smoke


class Memory(GpuTest):
    def check(self, mode, expected):
        return self.check_every_launch(program("memory_kinds", mode), expected)

    def test_stream_ordered_pools(self):
        self.check("pool", [10, 11, 20, 21])

    def test_virtual_memory_mappings(self):
        self.check("vmm", [10, 11])

    @smoke
    def test_managed(self):
        self.check("managed", [10, 16])

    @alone
    def test_mapped_host_with_a_cpu_writer(self):
        self.assertIn("lost ticks: 0\n", self.check("mapped", [10, 11]).stdout)

    def test_another_processs_memory(self):
        self.check_every_launch(program("faults", "ipc"), [10])

    def test_registered_host(self):
        self.check("registered", [10, 11])

    def test_device_static_and_constant_globals(self):
        self.check("globals", [10, 11, 30, 31, 40, 50])

    def test_a_managed_global_and_a_surface_that_the_runner_lacks(self):
        profiled = self.check_every_launch(program("managed_global"), [20, 22, "skipped"], code=harness.NOT_MEASURED)
        self.assert_advises_application_replay(profiled.launches[2], "surface")

    @smoke
    def test_surface(self):
        self.check("surface", [10, 11])

    def test_pointers_in_device_memory(self):
        self.check("pointers", [10, 11, 20, 21])

    def test_tma_descriptor(self):
        self.check("tma", [10, 11])

    @alone
    def test_full_gpu(self):
        self.check("full", [10, 11, 20, 21, 30, 31])

    @alone
    def test_unsaved_write_on_a_full_gpu_is_skipped(self):
        profiled = self.profile(program("memory_kinds", "full_disguised"), *ONLY_FFMA, code=harness.NOT_MEASURED)
        self.assert_advises_application_replay(profiled.launches[0], "not saved")
