"""safety.txt has a class for everything in the toolkit's headers."""

import fnmatch
import os
import re
import unittest
from pathlib import Path

import harness
from cli_case import needs_toolkit

CUPTI = harness.ROOT / "analyzer" / "collect" / "cupti"


def header(name):
    cache = (harness.BUILD / "CMakeCache.txt").read_text()
    folders = os.environ.get("WARPGAUGE_HEADERS", "").split() or re.findall(r"WARPGAUGE_CU\w+_INCLUDE:PATH=(.*)", cache)
    return next(path for folder in folders if (path := Path(folder, name)).exists()).read_text()


def entries(kind):
    """Pairs of an entry and its class."""
    text = re.sub(r"(?m)^#.*", "", (CUPTI / "tracking" / "safety.txt").read_text())
    return [(word, name) for name, body in re.findall(rf"\[{kind} (\w+)\]([^[]*)", text) for word in body.split()]


@needs_toolkit
class SafetyTable(unittest.TestCase):
    def setUp(self):
        self.calls = {
            re.sub("_pt[sd][sz]", "", name) for name in re.findall(r"CBID_(cu\w+)", header("cupti_driver_cbid.h"))
        }
        self.assertGreater(len(self.calls), 500)

    def test_every_call_has_one_class(self):
        patterns = [word for word, _ in entries("call")]
        for name in {call.split("_")[0] for call in self.calls}:
            self.assertEqual(sum(fnmatch.fnmatchcase(name, pattern) for pattern in patterns), 1, name)

    def test_the_newest_version_of_every_tracked_call_has_a_hook(self):
        sources = "".join(path.read_text() for path in CUPTI.glob("*/*.cpp"))
        for name, safety in entries("call"):
            versions = sorted(call for call in self.calls if call.split("_")[0] == name)
            if safety == "tracked" and versions:
                self.assertTrue(f'"{versions[-1]}"' in sources, versions[-1])

    def test_every_node_type_and_launch_attribute_has_a_class(self):
        for kind, prefix in (("node", "CU_GRAPH_NODE_TYPE_"), ("attribute", "CU_LAUNCH_ATTRIBUTE_")):
            found = {f"{name}={number}" for name, number in re.findall(rf"{prefix}(\w+)\s*=\s*(\d+)", header("cuda.h"))}
            self.assertGreater(len(found), 10)
            self.assertEqual(found - {word for word, _ in entries(kind)}, set())
