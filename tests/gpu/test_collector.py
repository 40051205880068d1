"""What the stand-in checks in CI, on the real driver: sessions, rounds, and the other release of CUPTI."""

import os
import re

import harness
from gpu_case import FULL, PAIR_KERNELS, GpuTest, alone, other_cupti, profile_of_all_pairs, program, run_plain, smoke


def failures_of(ran):
    return {
        kernel["identity"]: (kernel["gate"], {item["rule"] for item in kernel["items"] if item["state"] != "minor"})
        for kernel in ran.report["kernels"]
    }


class Collector(GpuTest):
    @smoke
    def test_sessions_follow_each_other_in_one_process(self):
        ran = harness.run(harness.BUILD / "tests" / "stand_in" / "sessions")
        self.assert_exit(ran, 0)
        *lines, results = (line.split() for line in ran.stdout.splitlines() if "cubin" not in line)
        self.assertEqual(results, ["results", "19", "9"])
        kernels = ["increment", "count_call", "increment"]
        self.assertEqual([line[:2] for line in lines], [[str(i // 2 + 1), kernels[i // 2]] for i in range(6)])
        self.assertEqual([line[2:3] for line in lines], [line[3:] for line in lines])
        # The launches find 11, 12, 17 and 18, and loop that often.
        first, second, third, fourth = (int(line[2]) for line in lines if line[1] == "increment")
        self.assertTrue(first < second < third < fourth)

    def test_launches_while_a_library_is_loaded_and_unloaded(self):
        plugin = (harness.BUILD / "tests" / "stand_in" / "scenarios", "plugin")
        for options in (FULL, ()):
            empty_cache = {"XDG_CACHE_HOME": str(self.temporary_folder())}
            profiled = self.profile(plugin, "--all-launches", *options, env=empty_cache)
            # Each launch loops once more than the last.
            counts = [launch["metrics"]["smsp__inst_executed.sum"] for launch in profiled.launches]
            self.assertEqual((len(counts), counts), (14, sorted(set(counts))))

    def test_a_library_is_loaded_while_the_first_launch_waits_for_its_replay(self):
        command = (harness.BUILD / "tests" / "stand_in" / "scenarios", "loads-slowly")
        checked = harness.warpgauge_json("check", "--all-launches", "--", *command)
        self.assert_same_output(checked, run_plain(command))
        self.assertEqual([launch["status"] for launch in checked.launches], ["measured"] * 2)

    def test_a_library_is_loaded_while_a_launch_of_a_block_waits_for_its_replay(self):
        libraries = f"{harness.BUILD / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        command = harness.BUILD / "tests" / "stand_in" / "block_around_plugin"
        for kind in ("profile", "check"):
            env = {"LD_LIBRARY_PATH": libraries, "XDG_CACHE_HOME": str(self.temporary_folder())}
            ran = harness.run(command, kind, "--all-launches", env=env)
            self.assert_exit(ran, 0)
            self.assertEqual(re.findall(r"(?:plugin|result) (\d+)", ran.stdout), ["21", "11"])
            self.assertEqual(re.findall(r'"status":"(\w+)"', ran.stdout), ["measured"] * 2)

    @smoke
    def test_the_other_release_of_cupti_measures_too(self):
        library = other_cupti()
        profiled = self.profile(
            program("workloads", "many", "2"),
            "-k",
            "increment",
            "-c",
            "1",
            *FULL,
            env={"WARPGAUGE_CUPTI": str(library)},
        )
        self.assertEqual(profiled.report["device"]["cupti"]["path"], str(library))
        metrics = profiled.launches[0]["metrics"]
        self.assertEqual(metrics["smsp__sass_thread_inst_executed_op_fadd_pred_on.sum"], 1 << 22)
        self.assertEqual(metrics["smsp__sass_inst_executed"], metrics["smsp__inst_executed.sum"])
        self.assertGreater(profiled.launches[0]["samples"], 0)


@alone
class Rounds(GpuTest):
    def compare_with_full_collection(self, command, full):
        in_rounds = harness.warpgauge_json("check", "--", *command)
        self.assertEqual((in_rounds.code, failures_of(in_rounds)), (harness.VIOLATION, failures_of(full)))
        self.assertLess(max(launch["passes"] for launch in in_rounds.launches), full.launches[0]["passes"])
        return [launch["passes"] for launch in in_rounds.launches]

    def test_the_reference_kernels(self):
        zoo = program("workloads", "zoo")
        full = harness.warpgauge_json("check", "-o", self.temporary_folder() / "full", "--", *zoo)
        self.assertLessEqual(max(self.compare_with_full_collection(zoo, full)), 9)

    @smoke
    def test_all_pairs(self):
        _, capture = profile_of_all_pairs()
        passes = self.compare_with_full_collection((PAIR_KERNELS, "all"), harness.warpgauge_json("check", capture))
        self.assertGreater(passes.count(min(passes)), 20)
        self.assertLess(min(passes), 4)
