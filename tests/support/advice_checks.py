"""The right answers on tests/reference/advice.cu and advice.py, whether the report is live or recorded."""

from pair_checks import warnings_of


def finding_of(launch, rule):
    (finding,) = (finding for finding in launch["findings"] if finding["rule"] == rule)
    return finding


def headroom_of(launch):
    return launch["metrics"]["headroom"]


class AccountChecks:
    """A mixin for a test case that has `launches`."""

    def test_the_parts_add_up_to_the_duration(self):
        self.assertTrue(self.launches)
        for launch in self.launches:
            account, metrics = launch["time_account"], launch["metrics"]
            self.assertEqual((account[0]["cause"], account[-1]["cause"]), ("floor", "unexplained"))
            self.assertAlmostEqual(account[0]["ns"], metrics["duration.floor"])
            self.assertAlmostEqual(sum(part["ns"] for part in account), metrics["duration"], delta=0.01)
            self.assertGreaterEqual(min(part["ns"] for part in account), 0)
            self.assertAlmostEqual(headroom_of(launch), metrics["duration"] / metrics["duration.floor"])

    def test_no_estimate_exceeds_the_headroom(self):
        for launch in self.launches:
            for finding in launch["findings"]:
                self.assertLessEqual(finding.get("estimated_speedup", 1), headroom_of(launch), launch["name"])

    def test_much_headroom_is_never_met_with_silence(self):
        for launch in self.launches:
            if headroom_of(launch) > 1.5:
                is_explained = launch["time_account"][-1]["ns"] <= launch["metrics"]["duration.recoverable"] / 2
                self.assertTrue(is_explained or finding_of(launch, "unexplained-headroom"), launch["name"])

    def assert_headroom_fits(self, slow, tuned):
        achieved = slow["metrics"]["duration"] / tuned["metrics"]["duration"]
        self.assertTrue(0.8 <= headroom_of(slow) / achieved <= 1.5, (headroom_of(slow), achieved))
        self.assertEqual(warnings_of(tuned), [])
        self.assertLessEqual(headroom_of(tuned), 1.35)


class CudaAdviceChecks(AccountChecks):
    def kernel(self, name):
        (launch,) = (launch for launch in self.launches if launch["kernel"] == name)
        return launch

    def test_a_sum_is_told_of_its_remainder_and_its_tree(self):
        slow = self.kernel("sum_slow")
        self.assert_headroom_fits(slow, self.kernel("sum_fast"))
        self.assertLessEqual({"integer-division", "shared-tree-reduction"}, set(warnings_of(slow)))
        division = slow["time_account"][1]
        self.assertEqual(division["rule"], "integer-division")
        self.assertIn("threadIdx.x % span", division["location"]["text"])
        self.assertRegex(finding_of(slow, "shared-tree-reduction")["message"], "barrier.*lanes are idle")

    def test_a_product_is_told_to_keep_more_in_registers(self):
        slow = self.kernel("product_slow")
        self.assert_headroom_fits(slow, self.kernel("product_fast"))
        self.assertEqual(warnings_of(slow), ["low-register-reuse"])
        finding = slow["findings"][0]
        self.assertAlmostEqual(finding["evidence"]["work.operand_bytes_per_operation"], 2 * 4, delta=0.3)
        self.assertIn("left[y][k] * right[k][x]", finding["location"]["text"])
        self.assertIn("several outputs", finding["advice"])

    def test_divisions_stand_in_the_account_beside_narrow_accesses(self):
        slow = self.kernel("position_slow")
        self.assert_headroom_fits(slow, self.kernel("position_fast"))
        self.assertEqual(warnings_of(slow)[0], "narrow-accesses")
        self.assertIn("integer-division", [part.get("rule") for part in slow["time_account"] if part["ns"] > 2000])

    def test_needed_integer_work_is_no_flaw(self):
        cipher = self.kernel("cipher_needed")
        self.assertEqual(warnings_of(cipher), [])
        self.assertIn("near its floor", " ".join(cipher["floor_notes"]))

    def test_nothing_takes_less_than_its_start(self):
        tiny = self.kernel("tiny")
        self.assertGreaterEqual(tiny["metrics"]["duration.floor"], 2500)
        self.assertLess(finding_of(tiny, "local-memory-traffic")["estimated_speedup"], 4)


class PythonAdviceChecks(AccountChecks):
    def case(self, name, kernel=""):
        return next(
            launch for launch in self.launches if name in launch["nvtx_ranges"] and kernel in launch["demangled"]
        )

    def test_small_tiles_fetch_their_operands_again(self):
        slow = self.case("case small tiles")
        self.assert_headroom_fits(slow, self.case("case tuned"))
        self.assertEqual(warnings_of(slow), ["refetched-from-l2"])
        self.assertRegex(slow["findings"][0]["advice"], "larger tiles.*BLOCK.*num_stages")
        place = slow["findings"][0]["location"]
        self.assertEqual({line["text"].split()[0] for line in [place, *place["peers"]]}, {"left", "right"})

    def test_ieee_leaves_the_tensor_cores_idle(self):
        launch = self.case("case ieee")
        self.assertEqual(warnings_of(launch), ["idle-tensor-cores"])
        self.assertGreater(launch["findings"][0]["estimated_speedup"], 3)
        self.assertRegex(launch["findings"][0]["advice"], "TF32.*changes the results")

    def test_an_unaligned_size_is_to_be_padded_and_registers_left_alone(self):
        slow = self.case("case unaligned")
        self.assert_headroom_fits(slow, self.case("case tuned"))
        self.assertEqual(warnings_of(slow), ["narrow-accesses"])
        self.assertRegex(slow["findings"][0]["advice"], "Pad.*multiple of 16")
        for finding in slow["findings"]:
            self.assertNotRegex(finding["advice"], "launch_bounds|maxnreg|[Cc]ap the")

    def test_attention_has_one_story_about_its_spills(self):
        launch = self.case("case library", "flash")
        self.assertEqual(warnings_of(launch), [])
        self.assertNotIn("local-memory-traffic", [finding["rule"] for finding in launch["findings"]])
        self.assertEqual(finding_of(launch, "warp-level-mma")["severity"], "info")

    def test_library_kernels_get_no_warning(self):
        libraries = [launch for launch in self.launches if launch["kernel"] != "product"]
        self.assertGreaterEqual(len(libraries), 5)
        self.assertEqual({launch["name"]: warnings_of(launch) for launch in libraries if warnings_of(launch)}, {})

    def test_rules_that_need_code_do_not_apply_to_a_closed_product(self):
        launch = self.case("step", "gemm")
        self.assertNotIn("shared-bank-conflicts", [finding["rule"] for finding in launch["findings"]])
        self.assertEqual(launch["undecided"], {})
        self.assertLess(headroom_of(launch), 1.6)
