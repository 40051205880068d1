"""`warpgauge sass` on a compiled program."""

import re
import shutil
import unittest

import harness
from cli_case import RECORDINGS, CliTest, has_disassembler

WORKLOADS = harness.BUILD / "tests" / "gpu" / "workloads"
KERNELS = harness.ROOT / "tests" / "cli" / "kernels"
NVDISASM = shutil.which("nvdisasm") or shutil.which(harness.BUILD / "tools" / "bin" / "nvdisasm")


@unittest.skipUnless(WORKLOADS.exists() and has_disassembler(), "no toolkit, nvdisasm or cuobjdump")
class Sass(CliTest):
    def test_listing(self):
        listing = self.output("sass", WORKLOADS, "-k", "saxpy", "--arch", "90")
        self.assertRegex(listing, r"\[B------:R-:W\d:-:S\d\d\] +LDG\.E R\d+, desc\[UR\d+\]\[R\d+\.64\] +R UR")
        self.assertRegex(listing, r"S2R R\d+, SR_TID\.X +R SR")
        self.assertIn("mix: FP32 1,", listing)
        self.assertIn("workloads.cu:26", listing)

    def test_ptx(self):
        text = self.output("sass", WORKLOADS, "-k", "saxpy", "--ptx")
        self.assertEqual((text.count(".entry"), text.count("fma.rn.f32")), (1, 1))

    def test_what_is_missing_is_named(self):
        self.assert_refused(["sass", WORKLOADS, "--arch", "sm_80"], "only for sm_90")
        nowhere = {"WARPGAUGE_TOOL_DIR": str(self.temporary_folder())}
        self.assert_refused(["sass", WORKLOADS], "cuobjdump", code=harness.NOT_MEASURED, env=nowhere)


@unittest.skipUnless(shutil.which("nvcc") and NVDISASM, "no nvcc or nvdisasm")
class WhatTheCodeShows(CliTest):
    def compiled(self, arch, source="instructions.cu"):
        cubin = self.temporary_folder() / "kernels.cubin"
        built = harness.run("nvcc", "-cubin", "-lineinfo", f"-arch={arch}", KERNELS / source, "-o", cubin)
        if "Unsupported gpu architecture" in built.stderr:
            self.skipTest(f"this nvcc does not know {arch}")
        self.assert_exit(built, harness.DONE)
        return cubin

    def listing(self, cubin, kernel):
        return self.output("sass", cubin, "-k", kernel, env={"COLUMNS": "400"})

    def notes(self, code, kernel):
        return " ".join(self.listing(code, kernel).partition("offset  control")[0].split())

    def test_each_instruction_has_the_count_that_nvdisasm_gives(self):
        common = ["minima", "conversions"]
        for arch, kernels in {
            "sm_75": common,
            "sm_90a": common,
            "sm_100a": [*common, "float_pairs", "wide_accesses"],
            "sm_120a": [*common, "uniform_floats", "block_scaled"],
        }.items():
            cubin = self.compiled(arch)
            sections = harness.run(NVDISASM, "-c", "-plr", "-lrm", "count", cubin).stdout.split(".section\t.text.")
            for kernel in kernels:
                with self.subTest(arch=arch, kernel=kernel):
                    (section,) = (text for text in sections if text.startswith(kernel + ","))
                    theirs = dict(re.findall(r"/\*(\w{4})\*/.*// \| +(\d+)", section))
                    rows = re.findall(r"(?m)^  (\w{4}) +\[B.*?  (\d+)(?:  |$)", self.listing(cubin, kernel))
                    self.assertGreater(len(rows), 5)
                    self.assertEqual(rows, [(at, theirs[at]) for at, _ in rows])

    def test_the_peak_says_what_is_live(self):
        self.assertRegex(
            self.listing(self.compiled("sm_120a"), "block_scaled"),
            r"At most 15 registers are live, at instructions.cu:\d+: (\d from (LDG|QMMA) at line \d+, ){3}",
        )

    def test_warps_that_part_for_good_have_roles(self):
        cubin = self.compiled("sm_90a", "specialised.cu")
        notes = self.notes(cubin, "pipelined")
        self.assertIn("Its warps have 2 roles", notes)
        self.assertRegex(notes, r"[:;] loads \([^)]* of 24 asked for\)")
        self.assertRegex(notes, r"[:;] MMA and epilogue \([^)]* of 232 asked for\)")
        self.assertEqual(len(set(re.findall(r"first wait at specialised.cu:\d+ from line (\d+)", notes))), 2)
        self.assertNotIn("roles", self.notes(cubin, "undivided"))
        self.assertNotIn("roles", self.notes(RECORDINGS / "causes-python.wgcap", "attention"))

    def test_serialised_wgmma_is_named_with_the_call_that_causes_it(self):
        cubin = self.compiled("sm_90a", "specialised.cu")
        lines = (KERNELS / "specialised.cu").read_text().splitlines()
        (line,) = (number for number, text in enumerate(lines, 1) if "assert(" in text)
        self.assertRegex(self.notes(cubin, "asserting"), rf"waits for each wgmma .* at specialised.cu:{line}\.")
        self.assertNotIn("each wgmma", self.notes(cubin, "pipelined"))
        # Attention waits for each of its two GEMMs, but not for each wgmma of one.
        self.assertNotIn("each wgmma", self.notes(RECORDINGS / "causes-python.wgcap", "attention"))
