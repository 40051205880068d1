"""What must hold for the programs of tests/stand_in/programs/generated.cpp, on the stand-in and on a GPU."""

import collections
import json

import harness

TERMINATED = 3  # of the first seed, modulo 4
ABRUPT = (2, TERMINATED)


def accounted_for(report):
    """The launches of each kernel that a report knows of."""
    counts = collections.Counter()
    for launch in report["launches"]:
        counts[launch["mangled"]] += 1 + launch["repeats"]
    return counts


def traced(listing):
    """The same from `warpgauge launches`, which counts CUPTI's activity records."""
    return collections.Counter({kernel["mangled"]: kernel["calls"] for kernel in listing["kernels"]})


def assert_every_launch_is_right(test, output, launches, counter):
    test.assertEqual([launch["problem"] for launch in launches if launch["status"] != "measured"], [])
    saw = sorted(int(line.split()[1]) for line in output.splitlines() if line.startswith("saw"))
    counts = sorted(launch["metrics"][counter] for launch in launches if launch["kernel"] == "increment")
    slope = (counts[-1] - counts[0]) / (saw[-1] - saw[0])
    test.assertGreater(slope, 0)
    test.assertEqual(counts, [counts[0] + slope * (value - saw[0]) for value in saw])


def check_late(test, plain_command, late_command, counter, **options):
    """The first seed must be a multiple of 4, so that the plain program simply returns too."""
    plain = harness.run(*plain_command, **options)
    late = harness.run(*late_command, "--all-launches", "--metrics", counter, **options)
    test.assertEqual((late.code, late.stdout), (0, plain.stdout))
    assert_every_launch_is_right(test, plain.stdout, json.loads(late.stderr)["launches"][1:], counter)


def check(test, first, command, counter, **options):
    """`counter` must grow in step with the value that a launch of `increment` finds."""
    plain = harness.run(*command, **options)
    profiled = harness.warpgauge_json("--all-launches", "--metrics", counter, "--", *command, **options)
    test.assertNotIn("WRONG", plain.stdout)
    test.assertEqual(profiled.stdout, plain.stdout)
    test.assert_exit(profiled, harness.PROGRAM_FAILED if first % 4 == TERMINATED else harness.DONE)
    assert_every_launch_is_right(test, plain.stdout, profiled.launches, counter)
    if first % 4 not in ABRUPT:
        listing = harness.warpgauge_json("launches", "--", *command, **options).report
        test.assertEqual(accounted_for(profiled.report), traced(listing))
