"""A compiled multiply-add that PyTorch replays from a CUDA graph, twice between profiler start and stop."""

import torch


@torch.compile(mode="reduce-overhead")
def multiply_add(x, y, z):
    return x * y + z


def run(times):
    for _ in range(times):
        torch.compiler.cudagraph_mark_step_begin()
        x.copy_(multiply_add(x, y, z))
    torch.cuda.synchronize()


torch.manual_seed(0)
x, y, z = (torch.rand(1 << 20, device="cuda") for _ in range(3))
run(3)  # the first call warms up, and the second records the graph
torch.cuda.profiler.start()
run(2)
torch.cuda.profiler.stop()
print(x.double().sum().item())
