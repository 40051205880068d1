"""The demo's build from a git URL, installed and packaged. Each must work without the checkout, and after a move.

The wheel is that of dist/. Only if there is none is one built here.
"""

import importlib.util
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import harness
import our_wheel
from gpu_case import FULL, GpuTest, plain_output, program, starts_early, unwrapped

BUILD_SECONDS = 1500  # on two cores
MAKES_DEB = shutil.which("dpkg-shlibdeps") and shutil.which("file")
MAKES_WHEEL = all(map(importlib.util.find_spec, ("scikit_build_core", "nanobind", "pip")))


def must(*command, **options):
    finished = harness.run(*command, timeout=BUILD_SECONDS, **options)
    if finished.code != 0:
        raise AssertionError(" ".join(finished.summary()))
    return finished


def clone_working_tree(origin, checkout):
    git = ("git", f"--git-dir={origin}", f"--work-tree={harness.ROOT}", "-c", "user.name=test", "-c", "user.email=test")
    must("git", "init", "--bare", origin)
    must(*git, "add", "--all", cwd=harness.ROOT)
    must(*git, "commit", "--no-gpg-sign", "--message=The working tree")
    must("git", "clone", origin.as_uri(), checkout)


@starts_early
@unittest.skipUnless(shutil.which("git") and shutil.which("cpack"), "no git or cpack")
class Packages(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="warpgauge-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        checkout = cls.folder / "checkout"
        clone_working_tree(cls.folder / "origin.git", checkout)
        cls.demo = must("nice", "scripts/demo", cwd=checkout)
        must("cmake", "--install", "build", "--prefix", cls.folder / "installed", cwd=checkout)
        must("cpack", "-B", cls.folder, *([] if MAKES_DEB else ["-G", "TGZ"]), cwd=checkout / "build")
        if our_wheel.built_wheel():
            our_wheel.install(cls.folder / "site")
        elif MAKES_WHEEL:
            must("nice", "scripts/wheel", cwd=checkout)
            our_wheel.install(cls.folder / "site", *checkout.glob("dist/*.whl"))
        for folder in (checkout, cls.folder / "origin.git", cls.folder / "_CPack_Packages"):
            shutil.rmtree(folder)

    def test_the_demo_measures(self):
        self.assertIn("bank conflicts (transpose.cu", unwrapped(self.demo.stdout))
        self.assertNotIn("recording", self.demo.stdout)

    def check(self, prefix):
        moved = prefix.rename(self.temporary_folder() / "moved here")
        warpgauge = moved / "bin" / "warpgauge"
        command = program("launch_kinds", "plain")
        plain = plain_output(command)
        profiled = harness.run(warpgauge, *FULL, "--all-launches", "--format", "json", "--", *command)
        self.assert_exit(profiled, harness.DONE)
        self.assert_rounds(profiled, [20, 21])
        self.assertIn(plain.stdout, profiled.stderr)

        lesson = harness.run(warpgauge, "lesson", "divergence", "--format", "json", cwd=moved)
        self.assert_exit(lesson, harness.DONE)
        self.assertFalse(lesson.report["recorded"])
        self.assertEqual([outcome for outcome, count in lesson.report["outcomes"].items() if count], ["agrees"])

    def test_cmake_install(self):
        self.check(self.folder / "installed")

    @unittest.skipUnless(our_wheel.built_wheel() or MAKES_WHEEL, "no wheel, and no scikit-build-core or nanobind")
    def test_wheel(self):
        found = harness.run(sys.executable, "-c", "import warpgauge; warpgauge.attach()", cwd=self.folder / "site")
        self.assert_exit(found, 0)
        self.check(self.folder / "site" / "warpgauge")

    def test_archive(self):
        (archive,) = self.folder.glob("*.tar.gz")
        unpacked = self.temporary_folder()
        must("tar", "-xf", archive, "-C", unpacked)
        (prefix,) = unpacked.iterdir()
        self.check(prefix)

    @unittest.skipUnless(MAKES_DEB, "no dpkg-dev or file")
    def test_debian_package(self):
        (package,) = self.folder.glob("*.deb")
        unpacked = self.temporary_folder()
        must("dpkg-deb", "--extract", package, unpacked)
        self.check(unpacked / "usr")
