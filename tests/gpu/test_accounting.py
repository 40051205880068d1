"""No result changes and no launch is missed: generated programs, and CUPTI's activity records as the oracle."""

import os

import generated_checks
import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, many_launches, needs, program, script

COUNTER = "smsp__inst_executed.sum"


class Accounting(GpuTest):
    def check(self, command, **options):
        listing = harness.warpgauge_json("launches", "--", *command, **options).report
        profiled = harness.warpgauge_json("--metrics", COUNTER, "--", *command, **options)
        self.assertGreater(len(listing["kernels"]), 0)
        self.assertEqual(generated_checks.accounted_for(profiled.report), generated_checks.traced(listing))

    def test_launch_calls_and_graphs(self):
        for command in (("launch_kinds", "threads"), ("launch_kinds", "cooperative"), ("graphs", "update")):
            with self.subTest(" ".join(command)):
                self.check(program(*command))

    def test_an_old_launch_call(self):
        self.check(program("replay", "launch_grid"))

    @many_launches
    @needs("torch")
    def test_a_backward_pass(self):
        self.check(script("gpu/programs/torch_backward.py"), timeout=PYTHON_TIMEOUT)

    @alone
    def test_200_generated_programs(self):
        # The first seed, modulo 4, chooses how the process ends.
        for first in range(1000, 1200, 51):
            with self.subTest(f"from seed {first}"):
                command = (harness.BUILD / "tests" / "stand_in" / "generated", first, 51)
                generated_checks.check(self, first, command, COUNTER)

    @alone
    def test_generated_programs_in_a_late_block(self):
        plain, late = (
            (harness.BUILD / "tests" / "stand_in" / name, 1000, 24) for name in ("generated", "generated_late")
        )
        libraries = f"{harness.BUILD}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"
        generated_checks.check_late(self, plain, late, COUNTER, env={"LD_LIBRARY_PATH": libraries})
