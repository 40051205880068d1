"""The manual's commands, run as they are written, among stand-ins for the reader's files."""

import os
import re
import shutil
import sys
import unittest

import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, needs, program, starts_early
from manual import blocks, commands, page
from side_by_side import once

ZOO = harness.ROOT / "tests/recordings/zoo.wgcap"
SELF_TEST = "warpgauge doctor --self-test"  # test_lessons.py runs it
STAND_IN = """
__global__ void gemm(float* p) { p[threadIdx.x] += 1; }
__global__ void attention(float* p) { p[threadIdx.x] *= 2; }
template <int Pad>
__global__ void transpose(float* p) { p[threadIdx.x] -= Pad; }
int main() {
  float* p = nullptr;
  cudaMalloc(&p, 1024);
  gemm<<<1, 32>>>(p);
  attention<<<1, 32>>>(p);
  transpose<0><<<1, 32>>>(p);
  transpose<1><<<1, 32>>>(p);
  return cudaDeviceSynchronize();
}
"""


@unittest.skipUnless(shutil.which("nvcc"), "no nvcc")
class Manual(GpuTest):
    def setUp(self):
        self.folder = self.temporary_folder()
        self.write("app", f"#!/bin/sh\nexec '{program('workloads')[0]}' zoo\n")
        self.write("tools/python", f"#!/bin/sh\nexec '{sys.executable}' \"$@\"\n")
        path = [harness.BUILD / "bin", harness.BUILD / "lib/warpgauge", self.folder / "tools", os.environ["PATH"]]
        self.env = {"PATH": ":".join(map(str, path)), "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md")}

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o755)

    def shell(self, line):
        return harness.run("bash", "-c", line, cwd=self.folder, env=self.env, timeout=PYTHON_TIMEOUT)

    def compile_stand_in(self, folder):
        (folder / "unit_kernels.cu").write_text(STAND_IN)
        self.assert_exit(harness.run("nvcc", "unit_kernels.cu", "-o", "unit_kernels", cwd=folder), 0)
        return folder

    def add_stand_in(self, script):
        shutil.copytree(once("the manual's program", self.compile_stand_in), self.folder / "build")
        self.write(script, f"import subprocess\nsubprocess.run([{str(self.folder / 'build/unit_kernels')!r}])\n")

    def add_rules(self, folder):
        for number, text in enumerate(blocks("docs/writing-rules.md", "yaml")):
            self.write(f"{folder}/{number}.yaml", text)

    def run_lines(self, lines):
        """The stand-ins have flaws, so a check without --baseline must find a violation."""
        self.assertTrue(lines)
        for line in lines:
            if line == SELF_TEST:
                continue
            fails = line.startswith("warpgauge check") and "--baseline" not in line and "|| true" not in line
            self.assertEqual((self.shell(line).code, line), (harness.VIOLATION if fails else harness.DONE, line))

    @alone
    def test_readme(self):
        self.add_stand_in("train.py")
        self.run_lines(commands("README.md"))

    def test_python(self):
        self.add_stand_in("train.py")
        self.run_lines(commands("docs/python.md"))

    @alone
    def test_triage_and_timeline(self):
        self.write("train.py", f"import subprocess\nsubprocess.run([{str(program('pipeline')[0])!r}])\n")
        lines = commands("docs/triage.md") + commands("docs/timeline.md")
        self.run_lines([line.replace("include step", "include frames") for line in lines])

    def test_contributing(self):
        (self.folder / "docs").mkdir()
        self.run_lines(commands("CONTRIBUTING.md"))

    @starts_early
    @needs("torch")
    def test_deep_dive(self):
        self.add_stand_in("train.py")
        self.run_lines(commands("docs/deep-dive.md"))
        self.assertEqual(len(list(self.folder.glob("run-*.wgcap"))), 2)

    @alone
    def test_merge_gate(self):
        for name in ("a", "b", "before", "after"):
            shutil.copy(ZOO, self.folder / f"{name}.wgcap")
        lines = commands("docs/merge-gate.md")
        unconfigured = [line for line in lines if re.search(r"\./app|a\.wgcap|before", line)]
        self.run_lines(unconfigured)

        self.add_stand_in("python/bench.py")
        self.add_rules("perf/rules")
        self.write("warpgauge.yaml", blocks("docs/merge-gate.md", "yaml")[0])
        self.assertIn("wrote perf/baseline.yaml", self.shell("warpgauge check --update-baseline").stderr)
        self.run_lines([line for line in lines if line not in unconfigured])
        self.assertIn("budget", (self.folder / "summary.md").read_text())
        self.assertIn("budget", (self.folder / "warpgauge.sarif").read_text())

    def test_writing_rules(self):
        shutil.copy(ZOO, self.folder / "run.wgcap")
        self.add_rules("DIR")
        self.run_lines(commands("docs/writing-rules.md"))

    @alone
    def test_teaching(self):
        self.write("course/gather.cu", blocks("docs/teaching.md", "cuda")[0])
        self.write("course/doubles.yaml", blocks("docs/teaching.md", "yaml")[0])
        self.assert_exit(self.shell("cd course && " + re.search("build with: (.*)", page("docs/teaching.md"))[1]), 0)
        self.run_lines(commands("docs/teaching.md"))
        self.assertTrue((self.folder / "course/recordings/doubles.wgcap").exists())
