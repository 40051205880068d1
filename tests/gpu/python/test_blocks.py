"""Blocks in one process, in which PyTorch, Triton and CuPy have all started before the first. Run in this order."""

import json
import subprocess
import sys
import threading
import time

import cupy
import pytest
import torch
import triton
import triton.language as tl
import warpgauge

SOURCE = r"""
__device__ int calls;
extern "C" __global__ void add_one(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
extern "C" __global__ void through_table(float** table) { *table[0] += 1; }
extern "C" __global__ void count_call(float* out) { *out = ++calls; }
"""
HEAP = 'extern "C" __global__ void uses_heap(float* x) { void* p = malloc(8); *x += p != nullptr; free(p); }'


@triton.jit
def triton_add_one(x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at) + 1)


def raw(allocate):
    return cupy.ndarray(64, cupy.float32, allocate(256))


module = cupy.RawModule(code=SOURCE, options=("-lineinfo",))
add_one, through_table, count_call = (module.get_function(name) for name in ("add_one", "through_table", "count_call"))
uses_heap = cupy.RawKernel(HEAP, "uses_heap")
x, y, z = torch.zeros(1 << 24, device="cuda"), torch.zeros(1 << 24, device="cuda"), cupy.zeros(1 << 24, "f")
torch.cuda.memory._set_allocator_settings("expandable_segments:True")
mapped = torch.zeros(30 << 20, device="cuda")
cupy.cuda.set_allocator(None)
freed, small, cell = (cupy.zeros(64, "f") for _ in range(3))
table = cupy.array([small.data.ptr], "u8")
managed, pooled = raw(cupy.cuda.malloc_managed), raw(cupy.cuda.malloc_async)
pinned = torch.zeros(64).pin_memory()
managed.fill(0), pooled.fill(0)
del freed

ADDS = {
    "torch": (lambda: x.add_(1), x),
    "expandable segment": (lambda: mapped.add_(1), mapped),
    "triton": (lambda: triton_add_one[(1 << 14,)](y, 1024), y),
    "cupy": (lambda: add_one((1 << 16,), (256,), (z,)), z),
    "a pointer in memory": (lambda: through_table((1,), (1,), (table,)), small[:1]),
    "a global": (lambda: count_call((1,), (1,), (cell,)), cell[:1]),
    "managed": (lambda: add_one((1,), (64,), (managed,)), managed),
    "pool": (lambda: add_one((1,), (64,), (pooled,)), pooled),
    "pinned": (lambda: add_one((1,), (64,), (cupy.uint64(pinned.data_ptr()),)), pinned),
}
for add, _ in ADDS.values():
    add()
uses_heap((1,), (1,), (cell[1:],))
early_graph, graphed = torch.cuda.CUDAGraph(), torch.zeros(8, device="cuda")
with torch.cuda.graph(early_graph):
    graphed.add_(1)


def value_of(array):
    torch.cuda.synchronize()
    assert float(array.min()) == float(array.max())
    return float(array.max())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ADDS)
def test_each_block_adds_exactly_one(name):
    add, array = ADDS[name]
    for expected in (2, 3):
        with warpgauge.profile() as report:
            add()
        assert value_of(array) == expected, [hex(one.data.ptr) for one in (small, cell, table)]
        (launch,) = report.launches
        assert launch.status == "measured" and launch.metrics["headroom"] >= 1
        assert launch.metrics["instructions.warp"] > 0
        if name in ("torch", "triton"):
            assert launch.verdict == "memory-bound"
            assert launch.metrics["dram.bytes"] == pytest.approx(2 << 26, rel=0.3)


def test_an_earlier_kernel_that_uses_the_heap_is_not_replayed():
    with pytest.raises(warpgauge.MeasureError, match="heap") as raised, warpgauge.profile():
        uses_heap((1,), (1,), (cell[1:],))
    assert (raised.value.code, value_of(cell[1:2])) == ("cannot-replay", 2)


def test_an_earlier_graph_is_reported_and_a_later_one_is_measured():
    with pytest.raises(warpgauge.MeasureError, match="attach"), warpgauge.profile():
        early_graph.replay()
    later = torch.cuda.CUDAGraph()
    with torch.cuda.graph(later):
        graphed.add_(1)
    with warpgauge.profile() as report:
        later.replay()
    assert ([launch.status for launch in report.launches], value_of(graphed)) == (["measured"], 2)


def test_another_thread_and_an_exception():
    before, reports = value_of(x), []

    def measure():
        with warpgauge.profile(set="basic") as report:
            x.add_(1)
        reports.append(report)

    with pytest.raises(ZeroDivisionError), warpgauge.profile():
        x.add_(1)
        print(1 / 0)
    thread = threading.Thread(target=measure)
    thread.start()
    thread.join()
    assert (reports[0].launches[0].verdict, value_of(x)) == ("memory-bound", before + 2)


@pytest.mark.filterwarnings("error")
def test_a_block_gets_pc_samples():
    with warpgauge.profile(set="full") as report:
        triton_add_one[(1 << 14,)](y, 1024)
    assert report.to_dict()["launches"][0]["samples"] > 1000


def test_a_closed_kernel_gets_one_pass_and_the_way_to_more():
    matrix = torch.ones(2048, 2048, device="cuda")
    matrix @ matrix
    with pytest.warns(warpgauge.MeasureWarning, match=r"one pass.*attach\(\)"), warpgauge.profile() as report:
        product = matrix @ matrix
    (launch,) = report.launches
    assert value_of(product) == 2048 and 1e5 < launch.metrics["duration"] < 2e6 and launch.metrics["pipe.fma"] > 0.2


def test_results_are_saved_compared_and_digested(tmp_path):
    reports = []
    for block in (32, 1024):
        with warpgauge.profile("triton_add") as report:
            triton_add_one[((1 << 24) // block,)](y, block, num_warps=1 if block == 32 else 4)
        reports.append(report)
    reports[0].save(tmp_path / "before.wgcap")
    assert "faster" in str(warpgauge.diff(warpgauge.load(tmp_path / "before.wgcap"), reports[1]))
    assert json.loads(reports[0].digest())["launches"][0]["findings"]


def test_triage_names_operators():
    matrix = torch.ones(2048, 2048, device="cuda")
    matrix @ matrix
    for _ in range(2):
        with pytest.warns(warpgauge.MeasureWarning, match="one pass"), warpgauge.triage() as report:
            for _ in range(3):
                matrix.t().contiguous() @ matrix
        print(report)
        rows = {row["origin"]["operator"]: row for row in report.ranking if row["kind"] == "kernel"}
        assert {name: row["calls"] for name, row in rows.items()} == {"aten::contiguous": 3, "aten::matmul": 3}
        assert rows["aten::contiguous"]["origin"]["file"] == __file__
        assert rows["aten::contiguous"]["remedy"] == "casts"
        assert {remedy["remedy"] for remedy in report.remedies} == {"casts", "tf32"}
        assert report.to_dict()["totals"]["idle_ns"] < 0.5 * rows["aten::matmul"]["total_ns"]
    assert not torch.autograd._profiler_enabled()


@pytest.mark.filterwarnings("error")
def test_a_block_after_a_triage_still_counts_instructions():
    with warpgauge.profile(metrics="smsp__sass_inst_executed") as report:
        x.add_(1)
    assert report.launches[0].status == "measured"


def test_a_sweep_names_the_winner():
    result = warpgauge.sweep(lambda block: triton_add_one[((1 << 24) // block,)](y, block), [32, 1000, 1024])
    assert [trial.setting for trial in result.trials] == [1024, 32, 1000]
    assert result.rows()[1]["why"].startswith("+") and result.trials[2].error is not None


def test_allocations_that_grow_over_earlier_ones():
    torch.cuda.empty_cache()
    for mebibytes in (30, 70, 200):
        grown = torch.zeros(mebibytes << 18, device="cuda")
        with warpgauge.profile(metrics="dram.bytes_read", all_launches=True) as report:
            grown.add_(1), grown.add_(1)
        assert value_of(grown) == 2
        for launch in report.launches:
            assert launch.metrics["dram.bytes_read"] == pytest.approx(mebibytes << 20, rel=0.1)


def test_the_runner_gives_its_memory_back():
    with warpgauge.profile(metrics="duration"):
        x.add_(1)
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    warm = int(subprocess.check_output(query).split()[0])
    time.sleep(6)
    assert int(subprocess.check_output(query).split()[0]) < warm - 200


def test_between_blocks_the_counters_are_free_and_the_clash_with_torch_is_explained():
    source = "import cupy, warpgauge\nwith warpgauge.profile() as r: cupy.ones(9)\nprint(r.launches[0].status)"
    assert subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout == "measured\n"
    with pytest.warns(warpgauge.MeasureWarning, match="one tool"), torch.profiler.profile():
        x.add_(1)
    before = value_of(x)
    with warpgauge.profile() as report:
        x.add_(1)
    assert (report.launches[0].status, value_of(x)) == ("measured", before + 1)
