"""One in-place addition under torch.profiler, which wants CUPTI for itself."""

import torch
from torch.profiler import ProfilerActivity, profile

x = torch.arange(1 << 20, dtype=torch.float32).cuda()
y = torch.ones(1 << 20).cuda()
with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]):
    x.add_(y, alpha=3)
    torch.cuda.synchronize()
print(x.cpu().double().sum().item())
