"""An autotuned kernel that does 2000, 2001 and 2002 FFMAs an element in its three real launches."""

import torch
import triton
import triton.language as tl

ELEMENTS = 1 << 20
BLOCK = 1024


@triton.autotune(
    configs=[triton.Config({}, num_warps=warps) for warps in (2, 4)], key=[], restore_value=["values", "rounds"]
)
@triton.jit
def step(values, rounds, scale, block: tl.constexpr):
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    count = tl.load(rounds + tl.program_id(0))
    value = tl.load(values + offsets)
    for _ in range(tl.minimum(count, 10000)):
        value = tl.fma(value, scale, scale)
    tl.store(values + offsets, value)
    tl.debug_barrier()  # every warp has read the count before it changes
    tl.store(rounds + tl.program_id(0), count + 1)


values = torch.arange(ELEMENTS, dtype=torch.float32).cuda()
rounds = torch.full((ELEMENTS // BLOCK,), 2000, dtype=torch.int32).cuda()
for _ in range(3):
    step[(ELEMENTS // BLOCK,)](values, rounds, 0.9999, block=BLOCK)
print(rounds.cpu().sum().item(), values.cpu().double().sum().item())
