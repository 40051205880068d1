"""`torch_steps.py MODE` repeats a step of two layers.

`backward`: three training steps, each with a range around only its backward pass.
`until TIME`: training steps until that Unix time.
`ranks`: under torchrun, the ranks meet on the host in the middle of a step. The last step is in a range, and rank 0
prints how long the ones before took.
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


def train(model, x):
    loss = model(x).sum()
    with torch.cuda.nvtx.range("backward"):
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


def main(mode, end=None):
    model, x = Net().cuda(), torch.ones(512, 2048, device="cuda", requires_grad=True)
    if mode == "backward":
        for _ in range(3):
            train(model, x)
    elif mode == "until":
        while time.time() < float(end):
            train(model, x)
    else:
        dist.init_process_group("gloo")
        times = [meet(model, x) for _ in range(8)]
        with torch.cuda.nvtx.range("step"):
            meet(model, x)
        dist.barrier()
        if dist.get_rank() == 0:
            print(statistics.median(times))
        dist.destroy_process_group()


main(*sys.argv[1:])
