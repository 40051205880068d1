"""The commands and code blocks of the manual's pages."""

import re

import harness

COMMAND = re.compile(r"^ {4,}(?:- run: )?((?:warpgauge|torchrun|mkdir) .*)", re.MULTILINE)
# How many commands of each page the GPU tests run: test_capsules.py those of capsules.md, and test_manual.py the rest.
RUN_ON_A_GPU = {
    "README.md": 7,
    "CONTRIBUTING.md": 4,
    "docs/capsules.md": 5,
    "docs/deep-dive.md": 9,
    "docs/merge-gate.md": 9,
    "docs/python.md": 3,
    "docs/teaching.md": 11,
    "docs/timeline.md": 3,
    "docs/triage.md": 1,
    "docs/writing-rules.md": 2,
}


def page(name):
    return (harness.ROOT / name).read_text()


def commands(name):
    return COMMAND.findall(page(name))


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
