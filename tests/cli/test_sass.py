"""`warpgauge sass` on a compiled program."""

import re
import shutil
import unittest

import harness
from cli_case import CliTest, has_disassembler

WORKLOADS = harness.BUILD / "tests" / "gpu" / "workloads"
INSTRUCTIONS = harness.ROOT / "tests" / "cli" / "kernels" / "instructions.cu"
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
class LiveRegisters(CliTest):
    def compiled(self, arch):
        cubin = self.temporary_folder() / "instructions.cubin"
        built = harness.run("nvcc", "-cubin", "-lineinfo", f"-arch={arch}", INSTRUCTIONS, "-o", cubin)
        if "Unsupported gpu architecture" in built.stderr:
            self.skipTest(f"this nvcc does not know {arch}")
        self.assert_exit(built, harness.DONE)
        return cubin

    def listing(self, cubin, kernel):
        return self.output("sass", cubin, "-k", kernel, env={"COLUMNS": "400"})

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
