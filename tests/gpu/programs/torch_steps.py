"""`torch_steps.py MODE` repeats a step of two layers.

`backward`: three training steps, each with a range around only its backward pass.
`one-backward NUMBER`: four training steps, with a range around the backward pass of that one.
`goes-on`: a forward pass in a range, and then one inside `record_function`.
`until TIME`: training steps until that Unix time.
`ranks`: under torchrun, the ranks meet on the host in the middle of a step. The last step is in a range, and rank 0
prints how long the ones before took.
`ranks-at-once`: the same, but the range has the first eight steps, and rank 0 prints how long the ones after took.
"""

import statistics
import sys
import time

import torch
import torch.distributed as dist
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(2048, 2048), nn.Linear(2048, 2048)

    def forward(self, x):
        x = self.first(x).relu()
        return self.second(x).relu()


def train(model, x, range_name="backward"):
    loss = model(x).sum()
    with torch.cuda.nvtx.range(range_name):
        loss.backward()
    torch.cuda.synchronize()


def meet(model, x):
    start = time.perf_counter_ns()
    model(x)
    torch.cuda.synchronize()
    time.sleep(0.02 * dist.get_rank())
    dist.barrier()
    model(x)
    torch.cuda.synchronize()
    return time.perf_counter_ns() - start


def main(mode, number=None):
    model, x = Net().cuda(), torch.ones(512, 2048, device="cuda", requires_grad=True)
    if mode == "backward":
        for _ in range(3):
            train(model, x)
    elif mode == "one-backward":
        for step in range(4):
            train(model, x, "backward" if step == int(number) else "other")
    elif mode == "goes-on":
        with torch.cuda.nvtx.range("step"):
            model(x)
        with torch.profiler.record_function("later"):
            model(x)
    elif mode == "until":
        while time.time() < float(number):
            train(model, x)
    else:
        dist.init_process_group("gloo")
        if mode == "ranks":
            times = [meet(model, x) for _ in range(8)]
            with torch.cuda.nvtx.range("step"):
                meet(model, x)
        else:
            model(x)  # loads the kernels
            dist.barrier()
            with torch.cuda.nvtx.range("step"):
                for _ in range(8):
                    meet(model, x)
            times = [meet(model, x) for _ in range(8)]
        dist.barrier()
        if dist.get_rank() == 0:
            print(statistics.median(times))
        dist.destroy_process_group()


main(*sys.argv[1:])
