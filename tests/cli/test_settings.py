"""Whatever a user sets has its effect or gets a message, and no command loses a file."""

import os
import shutil

import harness
from cli_case import BASELINE, ZOO, CliTest
from harness import DONE, NOT_MEASURED, VIOLATION

TIGHT_BUDGET = "schema: 1\nbudgets: [{kernel: saxpy, metric: duration, max: 100 us}]\n"


def rule(when, more=""):
    return f"schema: 1\nrule: own\nseverity: warning\n{more}when: {when}\nmessage: Mine.\n"


class Settings(CliTest):
    def check(self, config, *arguments, code):
        return self.output("check", ZOO, "--config", self.write("warpgauge.yaml", config), *arguments, code=code)

    def test_either_spelling_of_the_configuration_is_found(self):
        folder = self.write("warpgauge.yml", TIGHT_BUDGET).parent
        self.assertIn("over its budget", self.output("check", ZOO, "-k", "saxpy", cwd=folder, code=VIOLATION))
        (folder / "warpgauge.yaml").write_text("schema: 1\n")
        self.assert_refused(["check", ZOO], "keep one", cwd=folder)

    def test_a_dangling_configuration_is_an_error(self):
        folder = self.temporary_folder()
        (folder / "warpgauge.yaml").symlink_to("gone.yaml")
        self.assert_refused(["check", ZOO], "warpgauge.yaml", cwd=folder)

    def test_linked_rule_folders_are_read_once(self):
        rules = self.temporary_folder()
        (rules / "team").symlink_to(self.write("own.yaml", rule("duration > 1")).parent)
        (rules / "loop").symlink_to(rules)
        self.assertIn("[own]", self.output("check", ZOO, "-k", "saxpy", "--rules", rules, code=VIOLATION))

    def test_a_share_that_was_meant_as_percent(self):
        own = self.write("own.yaml", rule("dram.throughput > min_share", "thresholds: {min_share: 50}\n"))
        self.assert_refused(["check", ZOO, "--rules", own], "50%")
        self.assert_refused(["check", ZOO, "--rules", self.write("own.yaml", rule("dram.throughput > 50"))], "50%")
        config = self.write("warpgauge.yaml", "schema: 1\nrules: {barrier-dominated: {thresholds: {min_share: 50}}}\n")
        self.assert_refused(["check", ZOO, "--config", config], "50%")

    def test_an_exclamation_mark_is_no_negation(self):
        for when in ("! (duration > 5)", "!(duration > 5)", "!duration"):
            self.assert_refused(["check", ZOO, "--rules", self.write("own.yaml", rule(when))], "own.yaml:4", "'not'")

    def test_units_as_people_write_them(self):
        for unit in ("\u03bcs", "\u00b5s", "usec", "microseconds"):
            self.assertIn("of 100 us", self.check(TIGHT_BUDGET.replace("us", unit), "-k", "saxpy", code=VIOLATION))

    def test_conflict_marks(self):
        conflict = self.edited_baseline("saxpy", "(    findings: .*\n)", r"<<<<<<< HEAD\n\1=======\n\1>>>>>>> main\n")
        self.assert_refused(["check", ZOO, "--baseline", conflict], "baseline.yaml:99", "unresolved merge conflict")

    def test_a_kernel_pasted_from_a_report(self):
        signature = "copy_strided(float const*, float*)"
        for name in (signature, f"{signature} (8192,1,1)x(256,1,1)"):
            config = f"schema: 1\nwaivers: [{{rule: uncoalesced-global-access, kernel: '{name}', reason: Meant.}}]"
            self.assertIn("1 waived", self.check(config, "-k", "copy_strided", code=DONE))

    def test_a_budget_outside_the_filter_is_out_of_scope(self):
        self.assertIn("out of scope", self.check(TIGHT_BUDGET, "-k", "fill", code=DONE))

    def test_filters_apply_to_a_capture(self):
        def with_ranges(kind, record):
            if kind == "launch":
                record.update(nvtx_ranges=["step", "update"] if "saxpy" in record["mangled"] else ["step"], repeats=0)

        capture = self.edited_zoo(with_ranges)
        self.assertIn("1 kernel: 1 passed", self.output("check", capture, "--nvtx-include", "step/update"))
        self.assertIn("17 kernels", self.output("check", capture, "--nvtx-exclude", "update", code=VIOLATION))
        self.assertIn("18 kernels", self.output("check", ZOO, "--devices", "0", code=VIOLATION))
        self.assertIn("other --devices", self.output("check", ZOO, "--devices", "1", code=NOT_MEASURED))

    def test_what_a_capture_cannot_tell_is_unmeasured(self):
        for option in (("--nvtx-include", "step"), ("--nvtx-exclude", "step"), ("--profile-from-start", "no")):
            self.assertIn("does not record", self.output("check", ZOO, "-k", "saxpy", *option, code=NOT_MEASURED))

    def test_an_option_without_effect_is_a_warning(self):
        for arguments in (
            ("check", ZOO, "-k", "saxpy", "--cache-control", "none"),
            ("check", ZOO, "-k", "saxpy", "--timeout", "5"),
            ("report", ZOO, "-k", "saxpy", "--format", "json", "--page", "raw"),
            ("report", ZOO, "-c", "1", "--kernel-name-base", "mangled"),
            ("list", "rules", "--chips", "gh100"),
        ):
            ran = harness.warpgauge(*arguments)
            self.assertEqual(ran.code, DONE)
            self.assertRegex(ran.stderr, f"{arguments[-2]}.* no effect")
        self.assertIn("no effect", self.check("schema: 1\ntolerance: {time: 5%}", "-k", "saxpy", code=DONE))


class Files(CliTest):
    def test_no_output_replaces_an_input(self):
        folder = self.temporary_folder()
        shutil.copy(ZOO, folder / "x.wgcap")
        shutil.copy(BASELINE, folder / "b.yaml")
        (folder / "link").symlink_to("x.wgcap")
        os.link(folder / "b.yaml", folder / "same.yaml")
        (folder / "warpgauge.yaml").write_text("schema: 1\n")
        before = {path: path.read_bytes() for path in folder.iterdir()}
        for line in (
            "report x.wgcap --log-file x.wgcap",
            "report x.wgcap --log-file ./link",
            f"report {ZOO} --log-file x.wgcap",
            f"diff {ZOO} x.wgcap --log-file x.wgcap",
            "check x.wgcap --baseline b.yaml --log-file b.yaml",
            "check x.wgcap --baseline b.yaml --log-file same.yaml",
            "check x.wgcap --baseline b.yaml -o b.yaml -f",
            "check x.wgcap --log-file warpgauge.yaml",
            "check x.wgcap --baseline x.wgcap --update-baseline",
            "check x.wgcap -o out.wgcap --log-file out.wgcap",
        ):
            self.assert_refused(line.split(), "would replace", cwd=folder)
        self.assertEqual({path: path.read_bytes() for path in folder.iterdir()}, before)

    def test_outputs_are_checked_before_the_program_runs(self):
        folder = self.temporary_folder()
        for command in ("check", "profile"):
            self.assert_refused([command, "--log-file", "no/such/file", "--", "touch", "ran"], "no/such", cwd=folder)
        self.assertEqual(list(folder.iterdir()), [])

    def test_the_capture_is_saved_when_the_report_cannot_be(self):
        saved = self.temporary_folder() / "run.wgcap"
        self.assert_refused(["check", ZOO, "-k", "saxpy", "-o", saved, "--log-file", "/dev/full"], "/dev/full")
        self.assertIn("saxpy", self.output("report", saved))
