"""Edited machine code, as the disassembler reads it, for each architecture."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
from cli_case import CliTest

EDIT = harness.BUILD / "tests" / "cli" / "edit_cubin"
ARCHITECTURES = ("75", "80", "89", "90")


def instructions(cubin, kernel):
    """By offset, without the padding."""
    listing = subprocess.run(["nvdisasm", "-c", cubin], capture_output=True, text=True, check=True).stdout
    body = listing.split(f"\n.text.{kernel}:")[1].split("\n//---")[0]
    labels = dict(re.findall(r"(\.L_x_\d+):\s+/\*(\w+)\*/", body))
    found = re.findall(r"/\*(\w{4})\*/\s+(.*?) ?;", body)
    return {int(at, 16): re.sub(r"`\((\S+)\)", lambda label: labels[label[1]], text) for at, text in found}


def executed(code):
    """The opcodes on the way from the start to the first exit, for code without conditional branches."""
    at, opcodes = 0, []
    while not code[at].startswith("EXIT"):
        opcodes.append(re.split(r"[. ]", code[at])[0])
        at = int(code[at].split()[1], 16) if opcodes[-1] == "BRA" else at + 16
    return opcodes


@unittest.skipUnless(shutil.which("nvcc") and shutil.which("nvdisasm"), "no nvcc or nvdisasm")
class Edits(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for arch in (*ARCHITECTURES, "120"):
            source = Path(__file__).with_name("edited.cu")
            subprocess.run(["nvcc", "-cubin", f"-arch=sm_{arch}", source, "-o", cls.folder / arch], check=True)

    def edited(self, arch, kernel, change, opcodes):
        self.assert_exit(harness.run(EDIT, self.folder / arch, kernel, change, opcodes, self.folder / "edited"), 0)
        return instructions(self.folder / "edited", kernel)

    def test_removed_arithmetic_is_jumped_over(self):
        for arch in ARCHITECTURES:
            opcodes = executed(self.edited(arch, "stream", "remove", "FFMA"))
            self.assertEqual([name for name in opcodes if name in ("LDG", "STG", "FFMA", "BRA")], ["LDG", "STG", "BRA"])
            self.assertLess(len(opcodes), 22)

    def test_a_marker_adds_a_shuffle_and_two_branches_and_leaves_the_other_kernels_alone(self):
        for arch in ARCHITECTURES:
            marked = self.edited(arch, "stream", "mark", "")
            plain = executed(instructions(self.folder / arch, "stream"))
            self.assertEqual(executed(marked), ["BRA", "SHFL", plain[0], "BRA", *plain[1:]])
            self.assertIn("SHFL.IDX PT, RZ, RZ, RZ, 0x1f", marked.values())
            for other in ("look_up", "gather"):
                self.assertEqual(instructions(self.folder / "edited", other), instructions(self.folder / arch, other))

    def test_a_broadcast_has_one_address(self):
        for arch in ARCHITECTURES:
            code = "\n".join(self.edited(arch, "look_up", "broadcast", "LDS STS LDC").values())
            shared = re.findall(r"(?:LDS|STS).*\[(.*)\]", code)
            self.assertEqual(len(shared), 2)
            for address in shared:
                self.assertRegex(
                    address, r"^(RZ(\.X\d+)?\+)?(URZ\+)?0x400$" if arch == "90" else r"^(U?RZ(\.X\d+)?\+?)+$"
                )
            self.assertRegex(code, r"LDC R\d+, c\[0x3\]\[RZ\]")

    def test_an_index_is_loaded_unless_its_gather_goes_too(self):
        self.assertEqual(executed(self.edited("90", "gather", "remove", "LDG")).count("LDG"), 0)
        self.assertEqual(
            executed(self.edited("90", "gather", "remove", "IMAD")),
            executed(instructions(self.folder / "90", "gather")),
        )

    def test_without_fences_an_atomic_need_not_return(self):
        def atomics(code):
            return [
                re.sub(r"ATOMG(\S+) PT, RZ,", r"REDG\1", text) for text in code.values() if re.match("ATOMG|REDG", text)
            ]

        before, after = (
            instructions(self.folder / "90", "ordered"),
            self.edited("90", "ordered", "remove", "MEMBAR CCTL"),
        )
        self.assertEqual((executed(before).count("ATOMG"), executed(after).count("REDG")), (2, 2))
        self.assertEqual(atomics(before), atomics(after))

    def test_an_architecture_that_is_not_confirmed_is_left_alone(self):
        self.assert_exit(harness.run(EDIT, self.folder / "120", "stream", "remove", "LDG", self.folder / "edited"), 3)
