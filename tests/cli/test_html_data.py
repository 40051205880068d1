"""The data that the pages hold, against the declarations by which tsc checks their scripts. It needs no browser."""

import re
import unittest

from browser import data_of, rendered
from cli_case import RECORDINGS, ZOO, CliTest
from harness import ROOT

DECLARATIONS = "".join(path.read_text() for path in ROOT.glob("web/*/types.d.ts"))
INTERFACES = {
    name: (base, re.findall(r"(?m)^  (\w+)(\??): (.*);$", body))
    for name, base, body in re.findall(r"(?ms)^interface (\w+)(?: extends (\w+))? \{(.*?)^\}", DECLARATIONS)
}
SIMPLE = {"string": (str,), "number": (int, float), "boolean": (bool,), "null": (type(None),)}
PAGES = [
    ("report", RECORDINGS / "two-flaws.wgcap"),
    ("check", ZOO, "-k", "transpose"),
    ("diff", ZOO, "--pair", "transpose<0>=transpose<1>"),
    ("triage", RECORDINGS / "programs" / "pipeline.wgcap"),
    ("timeline", RECORDINGS / "programs" / "training-lost-samples.wgcap"),
    ("lesson", "coalescing", "--recorded", "--handout"),
]


def fields_of(interface):
    base, own = INTERFACES[interface]
    return own + (fields_of(base) if base else [])


def mismatches(value, declared, where):
    """Follows interfaces, lists, records and unions. It takes tuples and other types on trust."""
    if " | " in declared and not re.search(r"[(<{]", declared):
        attempts = [list(mismatches(value, choice, where)) for choice in declared.split(" | ")]
        yield from attempts[0] if all(attempts) else []
    elif declared in SIMPLE or declared.startswith('"'):
        if type(value) not in SIMPLE.get(declared, ()) and f'"{value}"' != declared:
            yield f"{where} is {value!r:.40}, not {declared}"
    elif inner := re.fullmatch(r"(.*)\[\]|Record<.*, (\w+)>", declared):
        if not isinstance(value, list if inner[1] else dict):
            yield f"{where} is not {declared}"
            return
        for item in value if inner[1] else value.values():
            yield from mismatches(item, inner[1] or inner[2], f"{where}[]")
    elif declared in INTERFACES:
        for name, optional, field_type in fields_of(declared):
            if isinstance(value, dict) and name in value:
                yield from mismatches(value[name], field_type, f"{where}.{name}")
            elif not optional:
                yield f"{where} lacks {name}"


class PageDataTest(CliTest):
    def test_every_page_holds_what_its_script_expects(self):
        for arguments in PAGES:
            with self.subTest(arguments[0]):
                data = data_of(rendered(*arguments, "--format", "html").stdout)
                self.assertEqual(set(mismatches(data, "PageData", "page")), set())

    def test_a_missing_or_mistyped_field_is_noticed(self):
        data = data_of(rendered(*PAGES[0], "--format", "html").stdout)
        launch = data["report"]["launches"][0]
        del launch["verdict"]
        launch["account"]["parts"][0]["share"] = "half"
        self.assertEqual(
            list(mismatches(launch, "Launch", "launch")),
            ["launch lacks verdict", "launch.account.parts[].share is 'half', not number"],
        )


if __name__ == "__main__":
    unittest.main()
