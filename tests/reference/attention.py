"""Causal attention from a first attempt to a tuned one. Each case is an NVTX range."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def first_attempt(Q, K, V, O, N, scale, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    m = tl.program_id(0)
    base = tl.program_id(1) * N * D
    rm = m * BM + tl.arange(0, BM)
    rd = tl.arange(0, D)
    q = tl.load(Q + base + rm[:, None] * D + rd[None, :], mask=rm[:, None] < N, other=0.0)
    mx = tl.full([BM], float("-inf"), tl.float32)
    l = tl.zeros([BM], tl.float32)
    acc = tl.zeros([BM, D], tl.float32)
    for n in range(0, (m + 1) * BM, BN):
        rn = n + tl.arange(0, BN)
        k = tl.load(K + base + rn[:, None] * D + rd[None, :], mask=rn[:, None] < N, other=0.0)
        s = tl.dot(q, tl.trans(k)) * scale
        s = tl.where(rm[:, None] >= rn[None, :], s, float("-inf"))
        new = tl.maximum(mx, tl.max(s, 1))
        p = tl.exp(s - new[:, None])
        a = tl.exp(mx - new)
        l = l * a + tl.sum(p, 1)
        v = tl.load(V + base + rn[:, None] * D + rd[None, :], mask=rn[:, None] < N, other=0.0)
        acc = acc * a[:, None] + tl.dot(p.to(tl.bfloat16), v)
        mx = new
    tl.store(O + base + rm[:, None] * D + rd[None, :], (acc / l[:, None]).to(tl.bfloat16), mask=rm[:, None] < N)


@triton.jit
def inner(
    acc,
    l,
    mx,
    q,
    K,
    V,
    base,
    row0,
    rm,
    lo,
    hi,
    scale,
    D: tl.constexpr,
    BN: tl.constexpr,
    MASK: tl.constexpr,
    EXP2: tl.constexpr,
    TMA: tl.constexpr,
):
    rd = tl.arange(0, D)
    for n in range(lo, hi, BN):
        rn = n + tl.arange(0, BN)
        if TMA:
            k = K.load([row0 + n, 0])
        else:
            k = tl.load(K + base + rn[:, None] * D + rd[None, :])
        s = tl.dot(q, tl.trans(k))
        if MASK:
            s = tl.where(rm[:, None] >= rn[None, :], s, float("-inf"))
        if EXP2:
            new = tl.maximum(mx, tl.max(s, 1) * scale)
            p = tl.math.exp2(s * scale - new[:, None])
            a = tl.math.exp2(mx - new)
        else:
            s = s * scale
            new = tl.maximum(mx, tl.max(s, 1))
            p = tl.exp(s - new[:, None])
            a = tl.exp(mx - new)
        l = l * a + tl.sum(p, 1)
        if TMA:
            v = V.load([row0 + n, 0])
        else:
            v = tl.load(V + base + rn[:, None] * D + rd[None, :])
        acc = tl.dot(p.to(tl.bfloat16), v, acc * a[:, None])
        mx = new
    return acc, l, mx


@triton.jit
def attention(
    Q,
    K,
    V,
    O,
    N,
    scale,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    EXP2: tl.constexpr,
    SPLIT: tl.constexpr,
    TMA: tl.constexpr,
    REV: tl.constexpr,
):
    m = tl.program_id(0)
    if REV:
        m = tl.num_programs(0) - 1 - m
    row0 = tl.program_id(1) * N
    base = row0 * D
    rm = m * BM + tl.arange(0, BM)
    rd = tl.arange(0, D)
    q = tl.load(Q + base + rm[:, None] * D + rd[None, :])
    mx = tl.full([BM], float("-inf"), tl.float32)
    l = tl.zeros([BM], tl.float32)
    acc = tl.zeros([BM, D], tl.float32)
    if EXP2:
        scale = scale * 1.44269504
    if SPLIT:
        acc, l, mx = inner(acc, l, mx, q, K, V, base, row0, rm, 0, m * BM, scale, D, BN, False, EXP2, TMA)
        acc, l, mx = inner(acc, l, mx, q, K, V, base, row0, rm, m * BM, (m + 1) * BM, scale, D, BN, True, EXP2, TMA)
    else:
        acc, l, mx = inner(acc, l, mx, q, K, V, base, row0, rm, 0, (m + 1) * BM, scale, D, BN, True, EXP2, TMA)
    tl.store(O + base + rm[:, None] * D + rd[None, :], (acc / l[:, None]).to(tl.bfloat16))


HEADS, N, D = 64, 4096, 128
q, k, v, o = torch.randn(4, HEADS * N, D, device="cuda", dtype=torch.bfloat16)
for case, tile, warps, stages in [("first", 64, 4, 2), ("larger tiles", 128, 8, 3)]:
    with torch.cuda.nvtx.range(f"case {case}"):
        first_attempt[(N // tile, HEADS)](q, k, v, o, N, D**-0.5, D, tile, tile, num_warps=warps, num_stages=stages)
for case, stages, split, tma in [
    ("exp2", 2, False, False),
    ("diagonal mask", 2, True, False),
    ("tuned", 3, True, True),
]:
    keys, values = (TensorDescriptor.from_tensor(x, [64, D]) if tma else x for x in (k, v))
    with torch.cuda.nvtx.range(f"case {case}"):
        attention[(N // 64, HEADS)](
            q, keys, values, o, N, D**-0.5, D, 64, 64, True, split, tma, tma, num_warps=4, num_stages=stages
        )

torch.cuda.synchronize()
