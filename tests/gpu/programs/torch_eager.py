"""Eager PyTorch: each piece of work is in an NVTX range of its own, inside the range "measured"."""

import torch
from torch.cuda import nvtx

M, N, K = 2048, 4096, 1024

torch.manual_seed(0)
torch.set_float32_matmul_precision("high")
a = torch.randn(M, K, device="cuda")
b = torch.randn(N, K, device="cuda")
a16, b16 = a.bfloat16(), b.bfloat16()
a8, b8 = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn)
one = torch.ones((), device="cuda")
# 64 MiB each, so that they span several of the allocator's mappings.
x = torch.randn(16 << 20, device="cuda")
y = torch.randn(16 << 20, device="cuda")
weights = torch.randn(1024, device="cuda", requires_grad=True)
loss = weights.sin().sum()

results = {}
with nvtx.range("measured"):
    with nvtx.range("in_place"):
        results["in_place"] = x.add_(y, alpha=3)
    with nvtx.range("bf16"):
        results["bf16"] = a16 @ b16.t()
    with nvtx.range("fp8"):
        results["fp8"] = torch._scaled_mm(a8, b8.t(), scale_a=one, scale_b=one, out_dtype=torch.bfloat16)
    with nvtx.range("tf32"):
        results["tf32"] = a @ b.t()
    with nvtx.range("backward"):
        loss.backward()
        results["backward"] = weights.grad

print("expandable:", any(segment["is_expandable"] for segment in torch.cuda.memory_snapshot()))
for name, result in results.items():
    print(name, result.double().sum().item())
