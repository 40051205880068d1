"""The query gradient of attention: each block of keys adds its part, with Triton's default ordering or with none."""

import torch
import triton
import triton.language as tl

HEADS, LENGTH = 132, 1024


@triton.jit
def add_parts(scores, keys, gradient, LENGTH: tl.constexpr, RELAXED: tl.constexpr):
    head = tl.program_id(1) * LENGTH
    own = tl.program_id(0) * 128 + tl.arange(0, 128)
    features = tl.arange(0, 64)[None, :]
    held = tl.load(keys + (head + own[:, None]) * 64 + features)
    for start in range(0, LENGTH, 64):
        rows = head + start + tl.arange(0, 64)[:, None]
        part = tl.dot(tl.load(scores + rows * LENGTH + own[None, :]), held)
        if RELAXED:
            tl.atomic_add(gradient + rows * 64 + features, part, sem="relaxed")
        else:
            tl.atomic_add(gradient + rows * 64 + features, part)  # costly


@triton.jit
def gradient_slow(scores, keys, gradient, LENGTH: tl.constexpr):
    add_parts(scores, keys, gradient, LENGTH, False)


@triton.jit
def gradient_fast(scores, keys, gradient, LENGTH: tl.constexpr):
    add_parts(scores, keys, gradient, LENGTH, True)


if __name__ == "__main__":
    scores, keys = (
        torch.randint(0, 3, (HEADS, LENGTH, width), device="cuda", dtype=torch.int8).half() for width in (LENGTH, 64)
    )
    slow, fast = (torch.zeros(HEADS, LENGTH, 64, device="cuda") for _ in range(2))
    gradient_slow[LENGTH // 128, HEADS](scores, keys, slow, LENGTH)
    gradient_fast[LENGTH // 128, HEADS](scores, keys, fast, LENGTH)
    assert torch.equal(slow, fast) and torch.equal(slow[-1].cpu(), scores[-1].cpu().float() @ keys[-1].cpu().float())
    print("result ok")
