"""Warp roles, and waits by their true names. The samples are made up; gpu/test_pipelines.py takes real ones."""

import json
import re
import unittest

from browser import CUT_OFF, PageTest, also_in_firefox
from cli_case import RECORDINGS, CliTest

BLOCKS = 10
STALLS = ["long_scoreboard", "barrier", "warpgroup_arrive", "selected", "branch_resolving", "drain"]
POLL = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR8], R9"
MMA = "HGMMA.64x8x16.F32.BF16 R24, gdesc[UR8], R24"

# Each line is: label, source lines (innermost call first), instruction | executions in a block, samples by reason.
# A poll sets scoreboard 0, and a branch on P0 waits for it.
SPECIALISED = f"""
         1     S2R R0, SR_TID.X                    | 12
         1     ISETP.GE.AND P1, PT, R0, 0x80, PT   | 12
         1     @P1 BRA `(consume)                  | 12
         10    USETMAXREG.DEALLOC.CTAPOOL 0x18     | 4
fill:    2,11  {POLL}                              | 40
         2,11  @!P0 BRA `(fill)                    | 40 long_scoreboard=85 branch_resolving=5
         12    UTMALDG.2D [UR8], [UR4]             | 40 selected=10
         13    @P2 BRA `(fill)                     | 40
         13    EXIT                                | 4
consume: 20    USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8 | 8 selected=10
tile:    2,21  {POLL}                              | 8
         2,21  @!P0 BRA `(tile)                    | 8 long_scoreboard=6
step:    2,22  {POLL}                              | 80
         2,22  @!P0 BRA `(retry)                   | 80 long_scoreboard=40
ready:   23    WARPGROUP.ARRIVE                    | 80 warpgroup_arrive=10
         24    {MMA}                               | 80
         24    {MMA}, gsb0                         | 80
         25    WARPGROUP.DEPBAR.LE gsb0, 0x1       | 80
         26    @P2 BRA `(step)                     | 80 barrier=90
         27    BAR.SYNC.DEFER_BLOCKING 0x1, 0x100  | 8
         28    MOV R4, R5                          | 8
         28    STG.E [R2.64], R24                  | 8 barrier=14 selected=10
         29    @P3 BRA `(tile)                     | 8
         29    EXIT                                | 8
retry:   -     {POLL}                              | 30 selected=2
         -     @!P0 BRA `(retry)                   | 30 long_scoreboard=18
         -     BRA `(ready)                        | 20
"""

UNDIVIDED = f"""
step:    1     LDGDEPBAR                           | 40
         1     DEPBAR.LE SB0, 0x1                  | 40 long_scoreboard=20
         2     BAR.SYNC.DEFER_BLOCKING 0x0         | 40
         3     WARPGROUP.ARRIVE                    | 40
         4     {MMA}, gsb0                         | 40 barrier=30
         5     WARPGROUP.DEPBAR.LE gsb0, 0x0       | 40 barrier=50
         6     @P2 BRA `(step)                     | 40
         7     EXIT                                | 4
"""
SERIALISED = UNDIVIDED.replace("@P2 BRA `(step)", MMA).replace("EXIT", "WARPGROUP.DEPBAR.LE gsb0, 0x0")


def records(listing, sampled=True):
    no_scoreboards, sets_first, awaits_first = 7 << 5 | 7 << 8, 7 << 8, 7 << 5 | 7 << 8 | 1 << 11
    code, counts, samples = [], [], []
    for index, row in enumerate(listing.strip("\n").splitlines()):
        label, lines, text, executed, stalls = re.fullmatch(r"(\w*):? +(\S+) +(.*?) +\| (\d+)(.*)", row).groups()
        control = sets_first if text == POLL else awaits_first if "P0 BRA" in text else no_scoreboards
        code.append([16 * index, text, control, label, [[0, int(line)] for line in re.findall(r"\d+", lines)], 0])
        counts.append([0, 16 * index, [BLOCKS * int(executed)]])
        by_reason = dict(stall.split("=") for stall in stalls.split())
        samples.append([0, 16 * index, [int(by_reason.get(reason, 0)) for reason in STALLS]])
    table = {"module": "m", "functions": ["k"]}
    launch = {"mangled": "k", "grid": [BLOCKS, 1, 1], "facts": [0, []], "counters": [1, [50]], "counts": 0}
    return [
        ("names", ["sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"]),
        ("function", {"module": "m", "name": "k", "files": ["a.cu"], "instructions": code}),
        ("table", {**table, "columns": ["smsp__sass_inst_executed"], "rows": counts}),
        ("table", {**table, "columns": STALLS, "rows": samples}),
        ("launch", {**launch, "samples": 1} if sampled else launch),
    ]


def waits_of(role):
    return [(wait["for"], round(wait["share"], 3)) for wait in role["waits"]]


class Roles(CliTest):
    def launch(self, listing, *options):
        report = self.output("report", self.capture(records(listing)), "--format", "json", *options)
        return json.loads(report)["launches"][0]

    def text(self, listing, *options, **how):
        return " ".join(self.output("report", self.capture(records(listing, **how)), *options).split())

    def test_each_role_has_its_warps_registers_and_lines(self):
        roles = self.launch(SPECIALISED)["roles"]
        self.assertEqual(
            [(role["name"], role["warps"], role["registers"], role["samples"]) for role in roles],
            [("loads", 4, 24, 100), ("MMA and epilogue", 8, 232, 200), ("common code", None, None, 0)],
        )
        self.assertEqual([line["line"] for line in roles[0]["lines"]], [2, 10, 12, 13])

    def test_a_wait_is_named_by_what_the_warp_does_after_it(self):
        loads, mma, _ = self.launch(SPECIALISED)["roles"]
        self.assertEqual(waits_of(loads), [("free_stage", 0.9)])
        self.assertEqual(waits_of(mma), [("mma", 0.5), ("data", 0.3), ("block", 0.07), ("other_mbarrier", 0.03)])
        self.assertEqual([wait["location"]["line"] for wait in mma["waits"]], [25, 2, 27, 2])

    def test_the_main_loop_is_the_inner_one_with_its_retries(self):
        loads, mma, _ = self.launch(SPECIALISED)["roles"]
        self.assertIsNone(loads["phases"])
        phases = {name: round(share, 3) for name, share in mma["phases"].items()}
        self.assertEqual(phases, {"prologue": 0.05, "main_loop": 0.8, "epilogue": 0.15})

    def test_a_barrier_just_before_a_wgmma_is_still_a_wait_for_the_block(self):
        (role,) = self.launch(UNDIVIDED)["roles"]
        self.assertEqual(role["name"], "all warps")
        self.assertEqual(waits_of(role), [("mma", 0.5), ("block", 0.3), ("loads", 0.2)])

    def test_a_role_that_loads_may_read_its_next_tile_from_shared_memory(self):
        scheduled = SPECIALISED.replace("         13    @P2 BRA", " 13 LDS R4, [UR8] | 40\n 13 @P2 BRA")
        self.assertEqual(waits_of(self.launch(scheduled)["roles"][0]), [("free_stage", 0.9)])

    def test_warps_without_roles_wait_for_each_operand_and_for_a_free_stage(self):
        (role,) = self.launch(f"""
            1 UTMALDG.2D [UR8], [UR4]     | 4
first:      2 {POLL}                      | 4
            2 @!P0 BRA `(first)           | 4 long_scoreboard=10
            3 BAR.SYNC.DEFER_BLOCKING 0x0 | 4
            4 UTMALDG.2D [UR8], [UR4]     | 4
second:     5 {POLL}                      | 4
            5 @!P0 BRA `(second)          | 4 long_scoreboard=20
third:      6 {POLL}                      | 4
            6 @!P0 BRA `(third)           | 4 long_scoreboard=30
            7 {MMA}                       | 4
empty:      8 {POLL}                      | 4
            8 @!P0 BRA `(empty)           | 4 long_scoreboard=40
            9 UTMALDG.2D [UR8], [UR4]     | 4""")["roles"]
        self.assertEqual(waits_of(role), [("data", 0.6), ("free_stage", 0.4)])

    def test_the_text_says_who_waits_where(self):
        text = self.text(SPECIALISED)
        self.assertIn(
            "loads: 4 warps of each block, 24 registers 90.0% wait for a free stage a.cu:2 from line 11", text
        )
        self.assertIn("30.0% wait for data a.cu:2 from line 22", text)
        self.assertIn("45.3% wait on mbarriers a.cu:2", text)
        self.assertIn("5.0% of that time is before the main loop, 80.0% in it, and 15.0% after it.", text)
        self.assertRegex(self.text(SPECIALISED, "--page", "source"), r"wait for the MMA 800 \w+ \S+ @P2 BRA")

    def test_without_samples_the_roles_have_no_times(self):
        self.assertIn("232 registers --set full adds what each role waits for.", self.text(SPECIALISED, sampled=False))
        self.assertNotIn("Warp roles", self.text(UNDIVIDED, sampled=False))

    def test_samples_of_no_line_are_shown_as_such(self):
        self.assertEqual(self.launch(SPECIALISED)["samples_without_line"], 20)
        self.assertIn("6.7% of the samples are at instructions that have no source line", self.text(SPECIALISED))
        self.assertNotIn("no source line", self.text(UNDIVIDED))

    def test_a_warp_that_waits_for_its_stores_is_counted_at_its_exit(self):
        loads, mma, _ = self.launch(SPECIALISED.replace("8 selected=10", "8 selected=10 drain=50", 1))["roles"]
        self.assertEqual((loads["samples"], mma["samples"]), (150, 200))
        # In this recording, nearly all samples of atomic_hotspot lie beyond its last instruction.
        launches = json.loads(self.output("report", RECORDINGS / "zoo.wgcap", "--format", "json"))["launches"]
        self.assertEqual({launch["samples_without_line"] for launch in launches}, {0})
        (atomics,) = (launch for launch in launches if launch["kernel"] == "atomic_hotspot")
        self.assertAlmostEqual(sum(line["share"] for line in atomics["hot_lines"]), 1)
        hottest = atomics["hot_instructions"][0]
        self.assertEqual((hottest["text"], hottest["main_stall"]), ("EXIT", "drain"))

    def test_only_kernels_with_mbarriers_or_wgmma_have_roles(self):
        def names(recording, kernel):
            report = self.output("report", RECORDINGS / recording, "-k", kernel, "-c", "1", "--format", "json")
            return [role["name"] for role in json.loads(report)["launches"][0]["roles"]]

        self.assertEqual(names("causes-python.wgcap", "attention"), ["all warps"])
        self.assertEqual(names("zoo.wgcap", "tensor_fp16"), [])

    def test_serialised_wgmma_is_counted(self):
        metric = "source__executed_serialised_wgmma"
        counts = [self.launch(code, "--metrics", metric)["metrics"][metric] for code in (SERIALISED, SPECIALISED)]
        self.assertEqual(counts, [80 * BLOCKS, 0])

    def test_serialised_wgmma_is_blamed_on_a_call_that_never_ran(self):
        for more, line in (("", 4), (" 9 CALL.ABS.NOINC R2 | 0", 9)):
            (finding,) = (f for f in self.launch(SERIALISED + more)["findings"] if f["rule"] == "serialised-wgmma")
            self.assertEqual(finding["location"]["line"], line)


class Picture(PageTest, CliTest):
    @also_in_firefox
    def test_each_role_is_a_bar_of_its_waits(self):
        self.open("report", self.capture(records(SPECIALISED)), width=390)
        card = "[data-section=roles]"
        self.assertEqual(self.page.texts(f"{card} h4")[0], "loads: 4 warps of each block, 24 registers")
        self.assertEqual(self.page.texts(f"{card} li")[0], "90.0% wait for a free stage a.cu:2 from line 11")
        parts = f"[...document.querySelectorAll('{card} .account:nth-of-type(2) .stack span')]"
        widths = self.page.evaluate(f"{parts}.map(part => part.getBoundingClientRect().width)")
        for width, share in zip(widths, (0.5, 0.3, 0.07, 0.03, 0.1), strict=True):
            self.assertAlmostEqual(width / sum(widths), share, delta=0.01)
        self.assertEqual(
            len(set(self.page.evaluate(f"{parts}.map(part => getComputedStyle(part).backgroundColor)"))), 5
        )
        self.assertEqual(self.page.evaluate(CUT_OFF), [])


if __name__ == "__main__":
    unittest.main()
