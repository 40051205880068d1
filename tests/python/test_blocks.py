"""Blocks on the stand-in, each test in a process of its own in which CUDA has started first."""

import textwrap

import pytest

START = "import threading, pytest, stand_in_gpu as gpu\nfrom stand_in_gpu import *\nlaunch()\nimport warpgauge\n"


@pytest.fixture
def runs(on_stand_in):
    def run(source, **settings):
        ran = on_stand_in("-W", "error", "-c", START + textwrap.dedent(source), **settings)
        assert (ran.returncode, ran.stderr) == (0, "")

    return run


def test_each_block_sees_and_adds_exactly_one(runs):
    runs("""
        for before in range(1, 40, 2):
            with warpgauge.profile(metrics=COUNTERS) as report:
                launch()
            assert (loaded(report), value()) == ([{before}], before + 1)
            launch()
    """)


def test_a_thousand_blocks_take_no_more_memory(runs):
    runs("""
        def resident_after(blocks):
            for _ in range(blocks):
                with warpgauge.profile(metrics=COUNTERS):
                    launch()
            return int(gpu.Path("/proc/self/statm").read_text().split()[1]) * 4096
        first = resident_after(100)
        # The allocator's own steps come to as much as 100 bytes a block.
        assert (resident_after(900) - first < 900 * 400, value()) == (True, 1001)
    """)


def test_options_are_the_command_lines(runs):
    runs("""
        with warpgauge.profile("incr", metrics=COUNTERS, skip=1, count=2, defer=False) as report:
            for _ in range(4):
                launch()
        assert loaded(report) == [{2}, {3}]
        for bad in ({"kernel_nam": "x"}, {"set": "most"}, {"kernels": "("}, {"last": True}, {"count": -1}):
            with pytest.raises(warpgauge.InputError) as raised, warpgauge.profile(**bad):
                raise AssertionError("the block ran")
            assert raised.value.code == "bad-input"
    """)


def test_failures_carry_their_code_and_leave_the_process_fit(runs):
    runs("""
        with pytest.raises(KeyError), warpgauge.profile():
            launch()
            raise KeyError
        with pytest.raises(warpgauge.MeasureError, match="Kernels seen: increment") as raised, warpgauge.profile("x"):
            launch()
        assert raised.value.code == "no-match"
        with warpgauge.profile(metrics=COUNTERS) as report:
            with pytest.raises(warpgauge.MeasureError, match="block-open"), warpgauge.profile():
                pass
            with pytest.raises(warpgauge.InputError, match="after its block"):
                report.launches
            launch()
        assert (loaded(report), value()) == ([{3}], 4)
    """)


def test_denied_counters_warn_with_the_remedy(runs):
    runs(
        """
        with pytest.warns(warpgauge.MeasureWarning, match="SYS_ADMIN.*forbidden"), warpgauge.profile() as report:
            launch()
        assert report.launches[0].status == "partial" and value() == 2
        """,
        STAND_IN_COUNTERS="35",
    )


def test_an_earlier_global_that_was_not_found_is_not_replayed(runs):
    runs(
        """
        with pytest.raises(warpgauge.MeasureError, match="global that was not saved"), warpgauge.profile():
            launch("count_call")
        with warpgauge.profile(metrics=COUNTERS) as report:
            launch("count_call")
        launch("count_call")
        assert (loaded(report), value()) == ([{1}], 3)
    """,
        STAND_IN_HIDDEN_GLOBALS="1",
    )


def test_an_earlier_allocation_that_only_a_pointer_in_memory_leads_to(on_stand_in):
    source = textwrap.dedent("""
        import os
        from stand_in_gpu import *
        table = c_uint64()
        driver.cuMemAlloc_v2(byref(table), c_size_t(8))
        driver.cuMemcpyHtoD_v2(table, byref(cell), c_size_t(8))
        del os.environ["STAND_IN_SLOT"]
        launch("through_table", argument=table)
        import warpgauge
        with warpgauge.profile(metrics=COUNTERS) as report:
            launch("through_table", argument=table)
        print(loaded(report), value())
    """)
    ran = on_stand_in("-c", source, STAND_IN_SLOT="3")
    assert (ran.stdout, ran.stderr) == ("[{1}] 2\n", "")


def test_a_block_gets_pc_samples_every_time(runs):
    runs("""
        for _ in range(2):
            with warpgauge.profile(set="full", metrics=COUNTERS) as report:
                launch()
            assert report.to_dict()["launches"][0]["samples"] > 0
    """)


def test_pinned_memory_behind_a_global_from_before_the_block(runs):
    runs("""
        pinned, address = c_void_p(), c_uint64()
        driver.cuMemAllocHost_v2(byref(pinned), c_size_t(8))
        driver.cuModuleGetGlobal_v2(byref(address), byref(c_size_t()), module, b"calls")
        driver.cuMemcpyHtoD_v2(address, byref(pinned), c_size_t(8))
        launch("through_global")
        with warpgauge.profile(metrics=COUNTERS) as report:
            launch("through_global")
        assert (loaded(report), c_uint64.from_address(pinned.value).value) == ([{1}], 2)
    """)


def test_any_thread_may_measure(runs):
    runs("""
        seen = []
        def measure():
            driver.cuCtxPushCurrent_v2(context)
            with warpgauge.profile(metrics=COUNTERS) as report:
                launch()
            seen.extend(loaded(report))
        for _ in range(3):
            thread = threading.Thread(target=measure)
            thread.start()
            thread.join()
        assert seen == [{1}, {2}, {3}]
    """)


def test_triage_counts_the_programs_launches_and_not_ours(runs):
    runs("""
        for _ in range(2):
            with warpgauge.triage() as report:
                for _ in range(5):
                    launch()
            kernels = [row for row in report.ranking if row["kind"] == "kernel"]
            assert [(row["name"], row["calls"]) for row in kernels] == [("increment", 5)]
            assert "to save" in str(report)
        assert value() == 11
    """)


def test_a_sweep_sums_the_launches_and_keeps_a_failure_as_a_row(runs):
    runs("""
        def work(times):
            for _ in range(1 // times * 0 + times):
                launch()
        result = warpgauge.sweep(work, [{"times": 3}, {"times": 0}, {"times": 1}], metrics="duration")
        assert [row["setting"]["times"] for row in result.rows()] == [1, 3, 0]
        assert result.rows()[0]["why"] == "won" and result.rows()[1]["slowdown"] > 2
        assert "times=0" in str(result) and "ZeroDivisionError" in str(result)
        assert list(result.to_pandas().columns) == ["setting", "duration", "slowdown", "headroom", "why"]
        with pytest.raises(ZeroDivisionError):
            warpgauge.sweep(work, [0])
    """)


def test_attaching_starts_no_cuda_so_a_forked_worker_can_measure(on_stand_in):
    source = """
        import ctypes, os, sys, warpgauge
        warpgauge.attach()
        if os.fork() == 0:
            assert ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
            from stand_in_gpu import *
            launch()
            with warpgauge.profile(metrics=COUNTERS) as report:
                launch()
            print(loaded(report), value(), flush=True)
            os._exit(0)
        os.wait()
    """
    ran = on_stand_in("-c", textwrap.dedent(source), CUDA_VISIBLE_DEVICES="0")
    assert ran.stdout == "[{1}] 2\n", ran.stderr


def test_the_library_prints_nothing_and_leaves_the_environment_alone(runs):
    runs("""
        import ctypes, itertools
        def environment():
            entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
            return set(itertools.takewhile(bool, entries))

        before = environment()
        with pytest.warns(warpgauge.MeasureWarning, match="-f has no effect"):
            with warpgauge.profile(metrics=COUNTERS, force_overwrite=True):
                launch()
        with warpgauge.profile(metrics=COUNTERS, export="saved", debug_log="debug.log") as report:
            launch()
        assert loaded(warpgauge.load("saved.wgcap")) == loaded(report)
        with open("debug.log") as log:
            assert "the block has ended" in log.read()
        with pytest.warns(warpgauge.MeasureWarning, match="--print-units has no effect"):
            report.render("json", print_units="base")
        assert environment() == before

        # NVTX has no other way to find a tool.
        warpgauge.attach()
        assert [entry.partition(b"=")[0] for entry in environment() - before] == [b"NVTX_INJECTION64_PATH"]
    """)


def test_a_block_after_a_triage_still_gets_instruction_counts(runs):
    runs("""
        with warpgauge.triage():
            launch()
        with warpgauge.profile(metrics=COUNTERS) as report:
            launch()
        assert loaded(report) == [{2}]
    """)
