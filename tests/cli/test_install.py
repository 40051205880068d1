"""An installation that has been moved, and the files that come with it."""

import shutil
import tempfile
import unittest
from pathlib import Path

import harness
from cli_case import ZOO, CliTest, needs_toolkit


class Install(CliTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="warpgauge-test-"))
        cls.addClassCleanup(shutil.rmtree, folder)
        installed = harness.run("cmake", "--install", harness.BUILD, "--prefix", folder / "first")
        assert installed.code == 0, installed.stderr
        cls.prefix = (folder / "first").rename(folder / "moved here")
        cls.program = cls.prefix / "bin" / "warpgauge"

    def test_reports_and_teaches(self):
        self.assertIn("shared-bank-conflicts", harness.run(self.program, "report", ZOO).stdout)
        self.assert_exit(harness.run(self.program, "lesson", "coalescing", "--recorded"), harness.DONE)
        self.assertEqual([path for path in self.prefix.rglob("*") if path.is_symlink()], [])

    @needs_toolkit
    def test_finds_its_collector_and_cupti(self):
        self.assertIn(f"collector: {self.prefix}", " ".join(harness.run(self.program, "doctor").stdout.split()))
        self.assertRegex(harness.run(self.program, "--version").stdout, r"CUPTI 1\d.*libcupti")

    def test_man_page_has_every_command(self):
        page = (self.prefix / "share/man/man1/warpgauge.1").read_text()
        for text in (".SH WARPGAUGE CHECK", ".SH WARPGAUGE LESSON", r"\-\-update\-baseline", r"\-\-replay\-mode"):
            self.assertIn(text, page)

    def test_bash_completion(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _warpgauge; echo "${COMPREPLY[@]}"'
        completion = self.prefix / "share/bash-completion/completions/warpgauge"
        for words, expected in [
            (["che"], "check"),
            (["check", "--upd"], "--update-baseline"),
            (["--set", "f"], "full"),
        ]:
            self.assertEqual(
                harness.run("bash", "-c", script, completion, self.program, *words).stdout.strip(), expected
            )

    @unittest.skipUnless(shutil.which("zsh"), "no zsh")
    def test_zsh_completion(self):
        script = 'compadd() { shift; print -- $@ }; words=($1 --set ""); CURRENT=3; f() { source $2 }; f "$@"'
        completion = self.prefix / "share/zsh/site-functions/_warpgauge"
        self.assertIn("roofline", harness.run("zsh", "-c", script, "zsh", harness.WARPGAUGE, completion).stdout)

    def test_reference_is_not_stale(self):
        reference = (harness.ROOT / "docs" / "reference.md").read_text()
        self.assertTrue(
            self.output("explain", "--all") == reference, "run: warpgauge explain --all > docs/reference.md"
        )
