"""Lifting launches and running them in the runner, on the stand-in."""

import os
import shutil
import signal
import stat
import unittest

import harness
from harness import BAD_USAGE, DONE, NOT_MEASURED, VIOLATION
from stand_in_case import EVERY_LAUNCH, OUTSIDE, StandInTest, loaded

EDITED = harness.ROOT / "tests" / "stand_in" / "programs" / "edited.cu"
RELEASED = harness.ROOT / "tests" / "released" / "globals-v1.wgkernel"
SECRET = (0x5EC2E75EC2E7).to_bytes(6, "little")


class CapsuleTest(StandInTest):
    def warpgauge(self, *arguments, **settings):
        env = OUTSIDE | {"STAND_IN_DEVICE": self.device} | settings
        return harness.warpgauge(*arguments, env=env, cwd=self.folder)

    def lift(self, *options, code=DONE):
        ran = self.warpgauge("lift", "-f", "-o", "k", *options, "--", *self.command("scenarios", "to-lift"))
        self.assertEqual((ran.code, ran.stdout), (code, "7\n"), ran.stderr)
        return ran

    def profiled(self, *options):
        ran = self.warpgauge(*EVERY_LAUNCH, "--format", "json", *options, "k.wgkernel")
        self.assertEqual(ran.code, DONE, ran.stderr)
        (launch,) = ran.launches
        return launch

    def refused(self, code, text, *arguments, **settings):
        ran = self.warpgauge(*arguments, **settings)
        self.assertEqual(ran.code, code, ran.stderr)
        self.assertIn(text, ran.stderr)


class Lifting(CapsuleTest):
    def test_the_runner_sees_what_the_programs_launch_saw(self):
        for options, kernel, value in (((), "through_table", 40), (("-k", "count_call", "-s", "2"), "count_call", 2)):
            with self.subTest(kernel):
                self.assertIn(f"saved k.wgkernel: {kernel}", self.lift(*options).stderr)
                launch = self.profiled()
                self.assertEqual((launch["kernel"], loaded(launch)), (kernel, value))

    def test_a_node_of_a_graph(self):
        ran = self.warpgauge("lift", "-o", "k", "-s", "1", "--", *self.command("scenarios", "graph"))
        self.assertEqual(ran.code, DONE, ran.stderr)
        self.assertEqual(loaded(self.profiled()), 11)

    def test_a_capsule_is_private_and_holds_only_what_the_launch_can_reach(self):
        capsule = self.folder / "k.wgkernel"
        self.lift("-k", "set_cell", "--all-memory")
        self.assertIn(SECRET, capsule.read_bytes())  # zstd leaves so few bytes as they are
        self.lift("-k", "set_cell")
        self.assertNotIn(SECRET, capsule.read_bytes())
        self.assertEqual(stat.S_IMODE(capsule.stat().st_mode), 0o600)
        self.assertEqual(os.listdir(self.folder), ["k.wgkernel"])

    def test_memory_that_no_pointer_leads_to_needs_an_option_and_costs_no_earlier_capsule(self):
        self.lift()
        self.assertIn("--all-memory", self.lift("-k", "set_biased", code=NOT_MEASURED).stderr)
        self.assertEqual((os.listdir(self.folder), self.profiled()["kernel"]), (["k.wgkernel"], "through_table"))
        self.lift("-k", "set_biased", "--all-memory")
        self.assertEqual(loaded(self.profiled()), 9)

    def test_no_match_names_the_kernels(self):
        self.assertIn("count_call", self.lift("-k", "nothing", code=NOT_MEASURED).stderr)

    def test_a_closed_librarys_kernel_is_refused(self):
        library = self.folder / "libcublas.so.13"
        shutil.copy(harness.BUILD / "tests" / "stand_in" / "liblibrary.so", library)
        program = self.command("scenarios", "calls-library", library)
        self.refused(NOT_MEASURED, "licence forbids", "lift", "-o", "k", "--", *program)
        self.assertEqual(os.listdir(self.folder), [library.name])

    def test_check_takes_capsules_and_offers_them_again(self):
        self.lift()
        (self.folder / "warpgauge.yaml").write_text(
            "schema: 1\nbudgets: [{kernel: through_table, metric: launch__block_size, min: 2}]\n"
        )
        ran = self.warpgauge("check", "k.wgkernel", "--allow-unmeasured", "--format", "json")
        self.assertEqual((ran.code, ran.report["command"]), (VIOLATION, ["k.wgkernel"]), ran.stderr)

    def test_bad_input_has_a_clear_error(self):
        self.lift()
        whole = (self.folder / "k.wgkernel").read_bytes()
        for content, complaint in (
            (whole[:-9], "is truncated"),
            (whole[:18], "is truncated"),
            (whole[:200] + bytes([whole[200] ^ 4]) + whole[201:], "is corrupt"),
            (whole[:-40] + bytes([whole[-40] ^ 4]) + whole[-39:], "is corrupt"),
            (whole[:16] + b"\x07" + whole[17:], "upgrade warpgauge"),
            (b"", "is not a capsule"),
        ):
            (self.folder / "bad.wgkernel").write_bytes(content)
            self.refused(BAD_USAGE, complaint, "bad.wgkernel")
            self.refused(BAD_USAGE, complaint, "try", "bad.wgkernel", EDITED)
        self.refused(NOT_MEASURED, "for compute capability 9.0", "k.wgkernel", STAND_IN_AMPERE="1")
        self.refused(NOT_MEASURED, "too little free memory", "k.wgkernel", STAND_IN_FULL="1")
        self.refused(BAD_USAGE, "takes no arguments", "k.wgkernel", "--page", "summary")
        self.refused(BAD_USAGE, "give -f", "lift", "-o", "k", "--", "true")

    def test_only_a_command_that_runs_it_runs_it(self):
        self.lift()
        self.refused(BAD_USAGE, "is not a warpgauge capture", "report", "k.wgkernel")
        self.refused(BAD_USAGE, "it is a capsule", "triage", "--", "./k.wgkernel")
        (self.folder / "k.wgkernel").rename(self.folder / "true")
        self.refused(NOT_MEASURED, "never used CUDA", "--", "true")
        self.assertEqual(self.warpgauge(*EVERY_LAUNCH, "--", "./true").code, DONE)

    def test_a_released_capsule_is_read_whole(self):
        # It is read and checked before the GPU is. The stand-in cannot run its code.
        self.refused(NOT_MEASURED, "for compute capability 9.0 (NVIDIA H100", RELEASED, STAND_IN_AMPERE="1")


@unittest.skipUnless(shutil.which("nvcc"), "no nvcc")
class Trying(CapsuleTest):
    def tried(self, *options, code, source=EDITED):
        ran = self.warpgauge("try", "k.wgkernel", source, "--format", "json", *options)
        self.assertEqual(ran.code, code, ran.stderr)
        return ran.report["variants"]

    def test_each_variant_fails_alone(self):
        self.lift("-k", "set_cell")
        variants = self.tried("-D", "EDIT=3,1,4,2,5,6,0", "--timeout", "1", code=VIOLATION)
        expected = {
            "3": ("failed", "crashed"),
            "1": ("differs", "One value differs, in argument 0, byte 0: 0x8 where the program got 0x7."),
            "4": ("failed", "--timeout of 1 s"),
            "2": ("differs", "It writes nothing."),
            "5": ("failed", "its parameters have (8, 4) bytes, and the capsule's (8, 8)"),
            "6": ("failed", "there is no such edit"),
            "0": ("identical", ""),
        }
        self.assertEqual([variant["defines"]["EDIT"] for variant in variants], list(expected))
        for variant, (result, detail) in zip(variants, expected.values(), strict=True):
            self.assertEqual(variant["result"], result)
            self.assertIn(detail, variant["detail"] or "")
            self.assertEqual(variant["launch"] is None, result == "failed")

    def test_doing_nothing_fails_also_where_the_output_was_right_before(self):
        self.lift("-k", "set_cell", "-s", "1")
        right, idle = self.tried("-D", "EDIT=0,2", code=VIOLATION)
        self.assertEqual((right["result"], idle["result"]), ("identical", "differs"))
        self.assertIn("held the result before the launch", idle["detail"])

    def test_a_tolerance_passes_rounding_and_reports_the_largest_error(self):
        self.lift("-k", "set_cell")
        # As FP16, 7 and 8 are neighbours, 2^-24 apart.
        options = ("-D", "EDIT=1", "--type", "f16")
        (close,) = self.tried(*options, "--atol", "1e-7", code=DONE)
        self.assertEqual((close["result"], close["largest_error"]), ("close", 2**-24))
        (far,) = self.tried(*options, "--rtol", "0.1", code=VIOLATION)
        self.assertIn("argument 0, index 0", far["detail"])

    def test_shapes_are_swept_and_may_be_formulas(self):
        self.lift("-k", "set_cell")
        variants = self.tried("-DEDIT=0", "-DN=100", "--block", "32x2,8", "--grid", "ceil(N/block_x)x2", code=DONE)
        shapes = [(variant["launch"]["grid"], variant["launch"]["block"]) for variant in variants]
        self.assertEqual(shapes, [([4, 2, 1], [32, 2, 1]), ([13, 2, 1], [8, 1, 1])])
        self.refused(BAD_USAGE, "ceil() rounds up", "try", "k.wgkernel", EDITED, "--grid", "3/2")
        self.refused(BAD_USAGE, "'M' is none of", "try", "k.wgkernel", EDITED, "--grid", "M")

    def test_a_global_that_the_variant_lacks_is_named(self):
        self.lift("-k", "count_call", "-s", "1")
        source = self.folder / "without.cu"
        source.write_text('extern "C" __global__ void increment(unsigned long long* cell) { ++*cell; }\n')
        (variant,) = self.tried(source=source, code=VIOLATION)
        self.assertIn("no global of the name and size of 'calls'", variant["detail"])

    def test_it_takes_ptx_and_cubins(self):
        self.lift("-k", "set_cell")
        for kind in ("ptx", "cubin"):
            file = self.folder / f"edited.{kind}"
            self.assert_exit(harness.run("nvcc", f"-{kind}", "-arch=sm_90", "-DEDIT=0", EDITED, "-o", file), 0)
            (variant,) = self.tried(source=file, code=DONE)
            self.assertEqual(variant["result"], "identical")

    def watch(self, header, **settings):
        """Starts `try --watch` on a kernel that includes choice.h."""
        self.lift("-k", "set_cell")
        (self.folder / "choice.h").write_text(header)
        (self.folder / "kernel.cu").write_text(f'#include "choice.h"\n#include "{EDITED}"\n')
        command = [harness.WARPGAUGE, "try", "k", "kernel.cu", "--watch"]
        return harness.Process(command, env=OUTSIDE | {"STAND_IN_DEVICE": self.device} | settings, cwd=self.folder)

    def test_watching_notices_a_header_that_is_saved_during_the_first_round(self):
        nvcc = self.folder / "tools" / "nvcc"
        nvcc.parent.mkdir()
        save = "grep -q 0 choice.h || echo '#define EDIT 0' > choice.h"
        nvcc.write_text(f'#!/bin/sh\n"{shutil.which("nvcc")}" "$@" || exit\n{save}\n')
        nvcc.chmod(0o755)
        with self.watch("#define EDIT 1\n", PATH=f"{nvcc.parent}:{os.environ['PATH']}") as watching:
            watching.wait_for_output("differs")
            watching.wait_for_output("identical")

    def test_watching_covers_a_header_that_did_not_compile(self):
        with self.watch("#define EDIT 0\nint broken = ;\n") as watching:
            watching.wait_for_output("failed")
            (self.folder / "choice.h").write_text("#define EDIT 0\n")
            watching.wait_for_output("identical")

    def test_watching_tries_again_when_a_header_is_saved(self):
        with self.watch("#define EDIT 1\n") as watching:
            watching.wait_for_output("differs")
            (self.folder / "choice.h").write_text("#define EDIT 0\n")
            watching.wait_for_output("identical")
            watching.signal_group(signal.SIGINT)
            self.assertEqual(watching.finish().code, -signal.SIGINT)
