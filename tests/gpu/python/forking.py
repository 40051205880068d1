"""A parent that attaches, as the manual advises, and then forks a worker that measures a block."""

import multiprocessing
import sys

import warpgauge


def work():
    import cupy

    cell = cupy.zeros(1, "i")
    kernel = cupy.RawKernel('extern "C" __global__ void add_one(int* cell) { *cell += 1; }', "add_one")
    with warpgauge.profile(metrics="duration") as report:
        kernel((1,), (1,), (cell,))
    print("count", cell.get()[0], report.launches[0].status, flush=True)


warpgauge.attach()
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start()
worker.join()
sys.exit(worker.exitcode)
