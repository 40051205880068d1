"""One Triton GEMM with and without TMA, and with operands that must be converted or transposed. Each case is an NVTX range."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

@triton.jit
def product(A, B, C, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, TMA: tl.constexpr):
    m, n = tl.program_id(0) * BM, tl.program_id(1) * BN
    rm, rn, rk = m + tl.arange(0, BM), n + tl.arange(0, BN), tl.arange(0, BK)
    acc = tl.zeros([BM, BN], tl.float32)
    for k in range(0, K, BK):
        if TMA:
            a = A.load([m, k])
            b = B.load([n, k])
        else:
            a = tl.load(A + rm[:, None] * K + k + rk[None, :])
            b = tl.load(B + rn[:, None] * K + k + rk[None, :])
        acc = tl.dot(a, tl.trans(b), acc)
    tl.store(C + rm[:, None] * N + rn[None, :], acc.to(tl.bfloat16))

@triton.jit
def staged(A, B, C, N, along_k, along_n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rm, rn, rk = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN), tl.arange(0, BK)
    acc = tl.zeros([BM, BN], tl.float32)
    for k in range(0, N, BK):
        a = tl.load(A + rm[:, None] * N + k + rk[None, :])
        b = tl.load(B + (k + rk[:, None]) * along_k + rn[None, :] * along_n)
        acc = tl.dot(a, b.to(a.dtype), acc)
    tl.store(C + rm[:, None] * N + rn[None, :], acc.to(tl.bfloat16))


N = 4096
# One allocation that is larger than the three matrices, as PyTorch's caching allocator often gives.
a, b, c, _ = torch.randn(4, N, N, device="cuda", dtype=torch.bfloat16)
for case, tma in [("product loads", False), ("product tma", True)]:
    left, right = (TensorDescriptor.from_tensor(x, [64, 64]) if tma else x for x in (a, b))
    with torch.cuda.nvtx.range(f"case {case}"):
        product[(N // 64, N // 64)](left, right, c, N, N, 64, 64, 64, tma)

# 80 rows in tiles of 64. The rows of C beyond those are written with zeros.
with torch.cuda.nvtx.range("case ragged"):
    product[(2, N // 64)](TensorDescriptor.from_tensor(a[:80], [64, 64]), right, c, N, N, 64, 64, 64, True)

# wgmma reads 32-bit operands only with k as their contiguous dimension.
for case, left, right, depth in [
    ("tf32 transposed", a.float(), b.float(), 32),
    ("tf32", a.float(), b.float().t(), 32),
    ("converted", a, b.float().t(), 64),
    ("bf16", a, b.t(), 64),
]:
    with torch.cuda.nvtx.range(f"case {case}"):
        staged[(N // 128, N // 128)](left, right, c, N, *right.stride(), 128, 128, depth, num_warps=8, num_stages=3)
torch.cuda.synchronize()
