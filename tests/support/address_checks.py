"""What must hold of the address probe's reports, whether they are live or recorded."""

import re

from advice_checks import finding_of
from pair_checks import rules_that_can_warn, warnings_of

MIB = 2**20
SECTORS = "smsp__sass_sectors_mem_global"
WAVEFRONTS = "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared"
# A report of reference/addresses.cu needs these options.
WITH_HARDWARE_COUNTS = ("--set", "detailed", "--metrics", f"{SECTORS},{WAVEFRONTS}")


def total(launch, space, field):
    return sum(access[field] for access in launch["accesses"] if access["space"] == space)


def excess_wavefronts(launch):
    return total(launch, "shared", "wavefronts") - total(launch, "shared", "ideal_wavefronts")


class AddressChecks:
    """A mixin for a test case whose `launches` are those of reference/addresses.cu."""

    def kernel(self, name):
        (launch,) = (launch for launch in self.launches if launch["name"].replace(" ", "") == name)
        return launch

    def load_of(self, name):
        (access,) = (access for access in self.kernel(name)["accesses"] if access["argument"] == 0)
        return access

    def test_each_pattern_is_told_from_the_others(self):
        strides = {"contiguous": 4, "strided": 32, "misaligned": 4, "field": 24, "column": 4096, "broadcast": 0}
        for name, stride in {**strides, "gather": None}.items():
            self.assertEqual((self.load_of(name)["pattern"], self.load_of(name)["lane_stride"]), (name, stride))

    def test_a_finding_names_the_array_and_gives_the_advice_for_its_pattern(self):
        for name, says, advises in (
            ("strided", "`in` (argument 0) is read with 32 bytes between lanes, and 4 of each 32", "consecutive"),
            ("field", "`particles` (argument 0) is read one field at a time", "each field as an array"),
            ("column", "`matrix` (argument 0) is read down a column", "run along the row"),
            ("gather", "`table` (argument 0) is read at addresses that come from the data", "sort or bucket"),
        ):
            finding = finding_of(self.kernel(name), "uncoalesced-global-access")
            self.assertIn(says, finding["message"])
            self.assertIn(advises, finding["advice"])
        self.assertIn("4 bytes past the start", finding_of(self.kernel("misaligned"), "misaligned-access")["message"])

    def test_distinct_bytes_are_exact_inside_a_larger_allocation(self):
        fields = ("name", "loaded_bytes", "distinct_read", "stored_bytes", "distinct_written")
        arrays = [tuple(array[field] for field in fields) for array in self.kernel("read_again")["arrays"]]
        self.assertEqual(arrays, [("in", 4 * MIB, MIB / 4, 0, 0), ("out", 0, 0, 4 * MIB, 4 * MIB)])

    def test_a_copy_that_only_writes_zeros_reads_nothing(self):
        self.assertEqual(self.kernel("zero_filled")["arrays"][0]["distinct_read"], 12 * MIB)

    def test_sectors_and_wavefronts_are_the_hardwares(self):
        for launch in self.launches:
            # CUPTI's count for each instruction is too low where lanes have no source, and L1's own counter is not.
            sectors = "global.sectors" if launch["kernel"] == "zero_filled" else SECTORS
            for space, field, metric in (("global", "sectors", sectors), ("shared", "wavefronts", WAVEFRONTS)):
                with self.subTest(launch["name"], field=field):
                    counted = launch["metrics"][metric]
                    self.assertAlmostEqual(total(launch, space, f"probed_{field}"), counted, delta=0.01 * counted)

    def test_accesses_show_the_counted_wavefronts_where_there_are_counters(self):
        for launch in self.launches:
            self.assertEqual(total(launch, "shared", "wavefronts"), launch["metrics"][WAVEFRONTS], launch["name"])

    def test_each_advised_layout_is_that_of_a_twin_without_conflicts(self):
        for slow, advice, twin in (
            ("tile<float,32,0,1>", "rows of 33 in place of 32", "tile<float,32,1,1>"),
            ("tile<float,32,0,1>", "element i at i ^ (i / 32 % 32)", "tile<float,32,0,32>"),
            ("tile<double,32,0,1>", "rows of 33 in place of 32", "tile<double,32,1,1>"),
            ("tile<short,64,0,1>", "rows of 66 in place of 64", "tile<short,64,2,1>"),
            ("matrices<256,1>", "element i at i ^ (i / 8 % 4)", "matrices<256,4>"),
        ):
            with self.subTest(twin):
                self.assertIn(advice, finding_of(self.kernel(slow), "shared-bank-conflicts")["advice"])
                self.assertEqual(excess_wavefronts(self.kernel(twin)), 0)

    def test_a_padding_that_costs_cp_async_wavefronts_says_so(self):
        advice = finding_of(self.kernel("matrices<256,1>"), "shared-bank-conflicts")["advice"]
        self.assertRegex(advice, r"element i at i \+ i / 8\..*cp.async takes more wavefronts")
        shared = [access for access in self.kernel("matrices<8,1>")["accesses"] if access["space"] == "shared"]
        self.assertEqual({a["writes"] for a in shared if a["wavefronts"] > a["ideal_wavefronts"]}, {True})


class WithoutCountersChecks:
    """A mixin for a test case with reports of `warpgauge-kernels all`: `launches` with --counters no, and `full`."""

    def twins(self):
        self.assertEqual([x["demangled"] for x in self.launches], [x["demangled"] for x in self.full])
        return zip(self.launches, self.full, strict=True)

    def test_every_launch_has_a_floor_and_no_hardware_counter(self):
        for launch in self.launches:
            self.assertEqual((launch["status"], launch["without_counters"]), ("measured", True))
            self.assertGreaterEqual(launch["metrics"]["headroom"], 1)
            self.assertIsNone(launch["metrics"]["dram.throughput"])

    def test_four_of_five_warnings_are_found(self):
        found = {rule for launch, full in self.twins() for rule in warnings_of(full) if rule in warnings_of(launch)}
        self.assertGreaterEqual(len(found), 0.8 * len(rules_that_can_warn()), set(rules_that_can_warn()) - found)

    def test_no_warning_is_false(self):
        """The full report may hold the finding as a note, where it has found the deeper cause."""
        for launch, full in self.twins():
            true = {finding["rule"] for finding in full["findings"]} if warnings_of(full) else set()
            self.assertEqual(set(warnings_of(launch)) - true, set(), launch["demangled"])

    def test_no_finding_quotes_a_missing_figure(self):
        texts = [finding["message"] for launch in self.launches for finding in launch["findings"]]
        self.assertEqual([text for text in texts if re.search(r"\bn/a\b", text)], [])

    def test_instruction_counts_are_those_of_the_counters(self):
        for launch, full in self.twins():
            if not full["demangled"].startswith("retry_loops"):
                counts = [report["metrics"]["instructions.warp"] for report in (launch, full)]
                self.assert_close(*counts, 0.01, launch["demangled"])
