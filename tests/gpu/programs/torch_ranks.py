"""Each rank adds on the GPU, meets the others, and adds again, so a rank that kept the counters would hang them."""

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
x = torch.arange(1 << 20, dtype=torch.float32).cuda()
y = torch.ones(1 << 20).cuda()
for _ in range(2):
    x.add_(y, alpha=dist.get_rank() + 2)
    dist.barrier()
total = x.cpu().double().sum()
dist.all_reduce(total)
if dist.get_rank() == 0:
    print(total.item())
dist.destroy_process_group()
