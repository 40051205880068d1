"""Programs that ship a CUPTI: a copy of ours, or the other major release, which Triton's package provides."""

import os
import shutil

import harness
from gpu_case import FULL, GpuTest, other_cupti, our_cupti, program


class OwnCupti(GpuTest):
    def copy_of_ours(self):
        folder = self.temporary_folder()
        for library in [our_cupti(), *our_cupti().parent.glob("libnvperf_*.so")]:
            shutil.copy(library, folder)
        return folder / our_cupti().name

    def profile_with(self, library, mode, *arguments, **options):
        # CUPTI looks for its companions on this path, where it must not take the other release's.
        env = {"LD_LIBRARY_PATH": f"{library.parent}:{os.environ.get('LD_LIBRARY_PATH', library.parent)}"}
        return self.profile(program("own_cupti", mode, library), *arguments, env=env, **options)

    def check_measured(self, library, mode, used):
        for selection, expected in [(("-c", "1"), [10]), (("--all-launches",), [10, 11, 20, 21])]:
            profiled = self.profile_with(library, mode, *FULL, *selection)
            self.assert_rounds(profiled, expected)
            self.assertGreater(min(launch["samples"] for launch in profiled.launches), 0)
            self.assertEqual(profiled.report["device"]["cupti"]["path"], str(used))

    def check_refused(self, library):
        profiled = self.profile_with(library, "traces_first", *FULL, code=harness.NOT_MEASURED)
        self.assertIn("already uses CUPTI", " ".join(profiled.problems()))

    def test_another_release_loaded_first_is_shared(self):
        self.check_measured(other_cupti(), "traces_later", other_cupti())

    def test_another_release_loaded_later(self):
        self.check_measured(other_cupti(), "loads_later", our_cupti())

    def test_another_release_that_traces_from_the_start(self):
        self.check_refused(other_cupti())

    def test_our_release_loaded_first_is_shared(self):
        copy = self.copy_of_ours()
        self.check_measured(copy, "traces_later", copy)

    def test_our_release_loaded_later(self):
        self.check_measured(self.copy_of_ours(), "loads_later", our_cupti())

    def test_our_release_that_traces_from_the_start(self):
        self.check_refused(self.copy_of_ours())
