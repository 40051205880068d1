"""The manual's worked examples give the output that they show, and its lists and links are whole."""

import os
import re

import harness
import manual
from cli_case import CliTest

PAGES = [*harness.ROOT.glob("*.md"), *harness.ROOT.glob("docs/*.md")]


def flowed(text):
    return " ".join(text.split())


class Examples(CliTest):
    def test_each_shows_its_real_output(self):
        blocks = [
            block
            for page in PAGES
            for block in re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text(), re.DOTALL)
        ]
        self.assertGreater(len(blocks), 5)
        env = {"PATH": f"{harness.WARPGAUGE.parent}:{os.environ['PATH']}", "COLUMNS": "100"}
        for command, shown in blocks:
            output = flowed(harness.run("bash", "-c", f"({command}) 2>&1", cwd=harness.ROOT, env=env).stdout)
            for part in re.split(r"(?m)^ *\.\.\.$", shown):
                self.assertTrue(flowed(part) in output, f"{command} does not print:\n{part}")

    def test_the_gpu_tests_know_every_other_command(self):
        names = [str(page.relative_to(harness.ROOT)) for page in PAGES]
        counts = {name: len(manual.commands(name)) for name in names if manual.commands(name)}
        self.assertEqual(counts, manual.RUN_ON_A_GPU)
        quoted = {line for name in names for block in manual.blocks(name, "sh") for line in block.splitlines()}
        self.assertLessEqual(quoted, set(manual.commands("docs/capsules.md")))

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings])
