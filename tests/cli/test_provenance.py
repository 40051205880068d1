"""Whose kernel it is, and which launches of it are told apart. On the stand-in."""

import itertools
import shutil

import harness
from cli_case import RECORDINGS, ZOO, CliTest, edited_copy
from harness import DONE, VIOLATION
from stand_in_case import COUNTERS, INSIDE, INSTRUCTIONS, OUTSIDE, PROGRAMS, PythonTest, StandInTest, loaded

PATCHED = "stand_in__sass_patched.sum"
METRICS = ("--metrics", ",".join([*COUNTERS, INSTRUCTIONS]))
# The thread that holds the GIL waits for a lock under which another thread launches. Then both launch at once from
# Python. The collector's helper thread shares their one CPU and inherits SCHED_BATCH, so it has not run by then.
LOCKS = """
import os
sys.setswitchinterval(10)  # the GIL changes hands only where the program says
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
path, kernel = sys.argv[1] + "/liblibrary.so", load()
def work():
    driver.cuCtxPushCurrent_v2(context)
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    ctypes.CDLL(path).launch_under_lock(kernel, cell)
    driver.cuLaunchKernel(kernel, 1, 1, 1, 3, *rest[4:])
thread = threading.Thread(target=work)
thread.start()
time.sleep(0.3)
ctypes.PyDLL(path).wait_for_lock()
launch(kernel)
thread.join()
print("ended")
"""
LOCKED_MAIN_THREAD = """
path, kernel = sys.argv[1] + "/liblibrary.so", load()
waiter = threading.Timer(0.3, ctypes.PyDLL(path).wait_for_lock)
waiter.start()
ctypes.CDLL(path).launch_under_lock(kernel, cell)
waiter.join()
print("ended")
"""
# Triton's JITFunction.run, as far as the collector reads it.
SETTINGS = """
from types import SimpleNamespace as Object
run = "def run(kernel, **bound_args): driver.cuLaunchKernel(kernel.handle, *rest)"
exec(compile(run, "/site-packages/triton/runtime/jit.py", "exec"))
def compiled(block):
    source = Object(constants={(1,): block}, fn=Object(arg_names=["cell", "BLOCK"]))
    return Object(handle=load(), src=source, metadata=Object(num_warps=4, num_stages=3), packed_metadata=())
def tensor(strides):
    return Object(dtype="torch.float32", shape=(2, 3), stride=lambda: strides, is_contiguous=lambda: strides[1] == 1)
for kernel in [compiled(64), compiled(128)] * 2:
    run(kernel, cell=tensor((3, 1)), turned=tensor((1, 2)), count=6)
"""


def holds_code(capture):
    names = []
    edited_copy(
        capture,
        capture.with_suffix(".copy"),
        lambda kind, record: names.append(record["name"]) if kind == "function" else None,
    )
    return names


class Libraries(StandInTest):
    reads_sass = True

    def calling(self, name):
        return f"calls-library {shutil.copy(PROGRAMS / 'liblibrary.so', self.folder / name)}"

    def test_a_closed_librarys_kernel_gets_counters_and_is_neither_patched_nor_kept(self):
        capture = self.folder / "run.wgcap"
        for mode in ("kernel", "application"):
            options = ("-s", "2", "-c", "2", "--replay-mode", mode, "-f", "-o", capture)
            metrics = ("--metrics", ",".join([*COUNTERS, INSTRUCTIONS, PATCHED]))
            ran = self.profile(self.calling("libcublasLt.so.13"), *options, *metrics, code=harness.NOT_MEASURED)
            closed, own = ran.launches
            self.assertEqual((closed["library"], own["library"]), ("libcublasLt.so.13", None))
            self.assertEqual(
                [closed["metrics"].get(name) for name in (*COUNTERS, INSTRUCTIONS, PATCHED)], [11, 11, None, None]
            )
            self.assertEqual((closed["status"], loaded(own), own["metrics"][PATCHED]), ("measured", 1, 1))
            self.assertIn("closed libraries", ran.report["problems"][0])
            self.assertEqual(holds_code(capture), ["count_call"])

    def test_it_takes_no_second_run_for_samples_and_no_probe(self):
        log = self.folder / "calls"
        ran = self.profile(self.calling("libcudnn_ops.so.9"), "--set", "full", "-k", "increment", STAND_IN_CALLS=log)
        self.assertNotIn("second time", ran.stderr)
        self.assertFalse({"cuptiSassMetricsEnable", "cuptiPCSamplingStart"} & set(log.read_text().split()))

    def test_a_library_of_a_like_name_is_the_users(self):
        for name in ("libcublas_helpers.so", "libmycudnn.so.9"):
            (launch,) = self.profile(self.calling(name), *METRICS, "-k", "increment").launches
            self.assertEqual((launch["library"], loaded(launch)), (name, 10))

    def test_sass_refuses_a_closed_library(self):
        library = shutil.copy(PROGRAMS / "kernels.cubin", self.folder / "libcublas.so.13")
        (self.folder / "link").symlink_to(library)
        for path in (library, self.folder / "link"):
            self.assert_refused(["sass", path], "licence forbids")


class Cupti(StandInTest):
    def test_the_programs_own_is_preferred_whatever_its_major_release(self):
        (self.folder / "libcupti.so.12").symlink_to(f"{OUTSIDE['LD_LIBRARY_PATH']}/libcuda.so.1")
        libraries = f"{self.folder}:{OUTSIDE['LD_LIBRARY_PATH']}"
        shown = self.output("--version", env={"LD_LIBRARY_PATH": libraries, "LD_PRELOAD": "libcupti.so.12"})
        self.assertIn(f"({self.folder}/libcupti.so.12)", shown)


class Names(CliTest):
    def judged(self, *kernels):
        """Whether the gate fails the slow transpose under each name and library, as if built without -lineinfo."""

        def edit(kind, record):
            if kind == "function":
                record["files"] = []
                for instruction in record["instructions"]:
                    instruction[4] = []
            if kind != "launch":
                return None
            # Each has a grid of its own, so that those of one name stay apart.
            return [
                record
                | {"sequence": i, "mangled": name, "grid": [*record["grid"][:2], i + 1]}
                | ({} if library is None else {"library": library})
                for i, (name, library) in enumerate(kernels)
                if "transposeILi0" in record["mangled"]
            ]

        ran = harness.warpgauge_json("check", self.edited_zoo(edit))
        gates = {kernel["identity"]: kernel["gate"] for kernel in ran.report["kernels"]}
        self.assertEqual(len(gates), len(kernels))
        failed = [
            next(gate for identity, gate in gates.items() if f",{i + 1})x(" in identity) == "fail"
            for i in range(len(kernels))
        ]
        self.assert_exit(ran, VIOLATION if any(failed) else DONE)
        return failed

    def test_a_part_of_a_librarys_name_decides_nothing(self):
        names = ("texturing_pass", "ampere_transpose", "like_cublas", "_Z9my_xmma_kPf", "_ZN2my5cudnn1kEPf")
        self.assertEqual(self.judged(*itertools.product(names, (None, ""))), [True] * 10)

    def test_the_shared_object_decides_and_only_in_the_program_itself_a_whole_name(self):
        name = "ampere_sgemm_128x64_nn"
        self.assertEqual(self.judged((name, None), (name, ""), ("transpose", "libcudnn_ops.so.9")), [False] * 3)
        self.assertEqual(self.judged((name, "libmine.so")), [True])

    def test_no_finding_of_a_closed_kernel_quotes_a_figure_that_needs_its_code(self):
        def closed(kind, record):
            if kind == "launch":
                record["library"] = "libcudnn.so.9"
                for of_its_code in ("counts", "samples", "addresses", "experiments"):
                    record.pop(of_its_code, None)

        pairs = harness.ROOT / "recordings" / "pairs.wgcap"
        capture = edited_copy(pairs, self.temporary_folder() / "closed.wgcap", closed)
        findings = [one for launch in harness.warpgauge_json("report", capture).launches for one in launch["findings"]]
        self.assertIn("little-work-per-thread", [finding["rule"] for finding in findings])
        self.assertEqual([finding["message"] for finding in findings if "n/a" in finding["message"]], [])

    def test_a_kernel_of_xla_gets_advice_that_a_jax_user_can_follow(self):
        def from_xla(kind, record):
            if kind == "launch":
                record["library"] = "xla_cuda_plugin.so"

        launches = harness.warpgauge_json("report", self.edited_zoo(from_xla)).launches
        (advice,) = {finding["advice"] for launch in launches for finding in launch["findings"]}
        self.assertIn("change the JAX code", advice)

    def test_only_cupys_own_kernels_are_a_librarys(self):
        cupy = "driver.cpython-312-x86_64-linux-gnu.so"
        self.assertEqual(self.judged(("cupy_fill", cupy), ("fill", cupy), ("cupy_fill", "")), [False, True, True])

    def test_an_old_capture_is_saved_again_without_closed_code(self):
        def as_cublas(kind, record):
            if kind == "launch":
                record["library"] = "libcublas.so.13"

        again = self.temporary_folder() / "again.wgcap"
        harness.warpgauge("check", self.edited_zoo(as_cublas), "-o", again)
        self.assertEqual(holds_code(again), [])
        self.assertEqual(
            len(harness.warpgauge_json("report", again).launches), len(harness.warpgauge_json("report", ZOO).launches)
        )

    def test_it_loses_that_code_also_where_no_instructions_were_counted(self):
        modules = {}
        self.edited_zoo(
            lambda kind, record: modules.update({record["name"]: record["module"]}) if kind == "function" else None
        )

        def uncounted(kind, record):
            if kind == "launch":
                record.pop("samples", None)
                table = record.pop("counts")
                record.update({"samples": table} if only == "samples" else {"module": modules[record["mangled"]]})
                record["library"] = library

        for only in ("samples", "module"):
            for library in ("libcublas.so.13", "libmine.so"):
                again = self.temporary_folder() / "again.wgcap"
                harness.warpgauge("check", self.edited_zoo(uncounted), "-o", again)
                self.assertEqual(bool(holds_code(again)), library == "libmine.so", (only, library))


class Recordings(CliTest):
    def test_closed_kernels_have_no_code_but_a_floor_a_verdict_and_a_decided_gate(self):
        kernels = set()
        for name in ("libraries", "advice-python", "programs/training"):
            capture = shutil.copy(RECORDINGS / f"{name}.wgcap", self.temporary_folder() / "copy.wgcap")
            launches = harness.warpgauge_json("triage", capture).launches
            closed = [launch for launch in launches if (launch["library"] or "").startswith("libcu")]
            self.assertTrue(closed, name)
            self.assertFalse({launch["mangled"] for launch in closed} & set(holds_code(capture)))
            for launch in closed:
                self.assertGreater(launch["metrics"]["duration.floor"], 0, launch["name"])
                if "/" not in name:  # a triage leaves out what its ranking does not need
                    self.assertNotEqual(launch["verdict"], "unknown")
                    self.assertEqual(launch["undecided"], {})
                kernels.add(launch["kernel"])
        self.assertLessEqual({"nchwToNhwcKernel", "gemv2T_kernel_val"}, kernels)
        checked = harness.warpgauge_json("check", RECORDINGS / "libraries.wgcap", "--fail-on", "never")
        self.assertEqual(checked.report["gate"]["outcome"], "passed")

    def test_a_roofline_does_not_call_a_closed_product_idle(self):
        text = self.output("report", RECORDINGS / "libraries.wgcap", "--nvtx-include", "library matmul_fp32")
        self.assertIn("only tensor work is known", text)


class Arguments(StandInTest):
    def test_launches_are_told_apart_by_scalars_and_not_by_pointers(self):
        launches = self.profile("adds 7,9,7,9,9", *METRICS).launches
        self.assertEqual(
            [(loaded(each), each["repeats"], each["argument_set"]) for each in launches], [(7, 1, 1), (9, 2, 2)]
        )

    def test_a_step_counter_is_bounded_and_the_gate_says_what_it_did_not_judge(self):
        report = self.profile(
            "adds " + ",".join(map(str, range(1, 31))), "check", "--allow-unmeasured", "--fail-on", "never"
        ).report
        self.assertEqual(len(report["kernels"]), 4)
        self.assertIn("Not judged: 26 launches of add", report["gate"]["warnings"][0])

    def judged(self, amounts, *options):
        ran = self.run_on(
            f"adds {amounts}", "check", "--allow-unmeasured", "--baseline", self.folder / "baseline.yaml", *options
        )
        return [(kernel["gate"] == "fail", kernel["added"]) for kernel in ran.report["kernels"]]

    def test_the_work_after_a_warm_up_has_its_own_entry(self):
        self.judged("10,400", "--update-baseline")
        self.assertEqual(self.judged("10,400"), [(False, False)] * 2)
        self.assertEqual(self.judged("10,500"), [(False, False), (True, False)])
        # Equal arguments find each other in any order.
        self.assertEqual(self.judged("400,900,10"), [(False, False), (False, True), (False, False)])

    def test_one_set_is_accepted_alone_also_when_the_order_has_changed(self):
        self.judged("10,400", "--update-baseline")
        self.judged("500,10", "--update-baseline", "--only", "add (1,1,1)x(1,1,1), argument set 1")
        self.assertEqual(self.judged("500,10"), [(False, False)] * 2)
        self.assertEqual(self.judged("500,20"), [(False, False), (True, False)])


class Python(PythonTest):
    def test_a_launch_does_not_wait_for_the_gil_for_good(self):
        ran = self.python(LOCKS, "triage", "--no-rerun")
        self.assertEqual(ran.stdout, "ended\n")
        origins = [job["origin"] for row in ran.report["ranking"] if row["kind"] == "kernel" for job in row["jobs"]]
        self.assertLessEqual({"launch", "work"}, {origin["function"] for origin in origins if origin})

    def test_the_main_thread_does_not_wait_for_the_gil_under_a_lock_either(self):
        self.assertEqual(self.python(LOCKED_MAIN_THREAD, "triage").stdout, "ended\n")

    def test_tritons_kernels_are_apart_each_with_its_settings(self):
        capture = self.folder / "run.wgcap"
        report = self.python(SETTINGS, *METRICS, "--all-launches", "-o", capture).report
        settings = [f"BLOCK={block}, num_warps=4, num_stages=3" for block in (64, 128)]
        self.assertEqual([launch["settings"] for launch in report["launches"]], settings * 2)
        self.assertEqual([kernel["launches"] for kernel in report["kernels"]], [2, 2])
        summary = " ".join(self.output("report", capture, "--print-summary", "per-kernel").split())
        for each in settings:
            self.assertIn(each, summary)

    def test_a_triton_launch_keeps_its_tensors_for_the_address_probe(self):
        capture, found = self.folder / "run.wgcap", []
        self.sanitizer = INSIDE["WARPGAUGE_CUPTI"]
        self.python(SETTINGS, *METRICS, "--addresses", "yes", "-c", "1", "-o", capture)
        edited_copy(
            capture, self.folder / "copy", lambda kind, record: found.append(record) if kind == "launch" else None
        )
        self.assertEqual(found[0]["tensors"], {"cell": "float32 [2, 3]", "turned": "float32 [2, 3], strides (1, 2)"})

    def test_other_code_of_one_name_is_apart_too(self):
        report = self.python("for kernel in [load(), load()] * 2: launch(kernel)", "--metrics", COUNTERS[0]).report
        self.assertEqual(
            [kernel["identity"] for kernel in report["kernels"]],
            ["increment (1,1,1)x(2,1,1)", "increment (1,1,1)x(2,1,1), code 2"],
        )
