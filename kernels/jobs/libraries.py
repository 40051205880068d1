"""Tuned library calls at ordinary sizes, each in an NVTX range `library NAME`. Usage: libraries.py [NAME ...]

The library chooses the kernels, so a range may hold more than one launch.
"""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32
SQUARE = (8192, 8192)


@dataclass(frozen=True)
class Call:
    function: Callable[..., object]
    # Made on demand, so that only one call's tensors are live at a time.
    inputs: Callable[[], list[torch.Tensor]]
    tf32: bool = False


def normal(dtype: torch.dtype, *shapes: tuple[int, ...]) -> Callable[[], list[torch.Tensor]]:
    return lambda: [torch.randn(shape, dtype=dtype, device="cuda") for shape in shapes]


def channels_last(*shapes: tuple[int, ...]) -> Callable[[], list[torch.Tensor]]:
    return lambda: [t.to(memory_format=torch.channels_last) for t in normal(FP16, *shapes)()]


def tokens_and_table() -> list[torch.Tensor]:
    return [torch.randint(32000, (16384,), device="cuda"), torch.randn(32000, 4096, dtype=BF16, device="cuda")]


def attention(head_size: int, causal: bool) -> Call:
    def forward(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return F.scaled_dot_product_attention(q, k, v, is_causal=causal)

    shape = (4, 2048 // head_size, 2048, head_size)
    return Call(forward, normal(BF16, shape, shape, shape))


CALLS = {
    "matmul_bf16": Call(torch.mm, normal(BF16, (4096, 4096), (4096, 4096))),
    "linear_bias_bf16": Call(F.linear, normal(BF16, (8192, 4096), (1024, 4096), (1024,))),
    "matmul_fp32": Call(torch.mm, normal(FP32, (2048, 2048), (2048, 2048))),
    "matmul_tf32": Call(torch.mm, normal(FP32, (4096, 4096), (4096, 4096)), tf32=True),
    "batched_matmul_bf16": Call(torch.bmm, normal(BF16, (32, 1024, 1024), (32, 1024, 1024))),
    "skinny_matmul_fp16": Call(F.linear, normal(FP16, (16, 4096), (4096, 4096))),
    "matrix_vector_fp32": Call(torch.mv, normal(FP32, SQUARE, (8192,))),
    "conv3x3_fp16": Call(partial(F.conv2d, padding=1), channels_last((64, 256, 56, 56), (256, 256, 3, 3))),
    "conv1x1_fp16": Call(F.conv2d, channels_last((128, 512, 28, 28), (256, 512, 1, 1))),
    "conv3x3_fp32_nchw": Call(partial(F.conv2d, padding=1), normal(FP32, (32, 128, 56, 56), (128, 128, 3, 3))),
    "conv3x3_fp16_nchw": Call(partial(F.conv2d, padding=1), normal(FP16, (64, 256, 56, 56), (256, 256, 3, 3))),
    "attention_64": attention(64, causal=False),
    "attention_64_causal": attention(64, causal=True),
    "attention_128": attention(128, causal=False),
    "attention_128_causal": attention(128, causal=True),
    "add": Call(torch.add, normal(FP32, SQUARE, SQUARE)),
    "mul_scalar": Call(lambda x: x * 1.5, normal(BF16, SQUARE)),
    "gelu": Call(F.gelu, normal(BF16, SQUARE)),
    "tanh": Call(torch.tanh, normal(FP32, SQUARE)),
    "cast_fp32_bf16": Call(lambda x: x.to(BF16), normal(FP32, SQUARE)),
    "cast_bf16_fp32": Call(lambda x: x.to(FP32), normal(BF16, SQUARE)),
    "bias_add": Call(torch.add, normal(BF16, SQUARE, (8192,))),
    "softmax": Call(partial(torch.softmax, dim=-1), normal(FP32, (8192, 4096))),
    "layer_norm": Call(lambda x, w, b: F.layer_norm(x, (4096,), w, b), normal(BF16, (16384, 4096), (4096,), (4096,))),
    "sum_rows": Call(partial(torch.sum, dim=-1), normal(FP32, SQUARE)),
    "sum_all": Call(torch.sum, normal(FP32, SQUARE)),
    "transpose": Call(lambda x: x.transpose(0, 1).contiguous(), normal(FP32, SQUARE)),
    "embedding": Call(F.embedding, tokens_and_table),
    "dropout": Call(partial(F.dropout, p=0.1, training=True), normal(BF16, SQUARE)),
    "cat": Call(lambda x, y: torch.cat((x, y), dim=1), normal(BF16, (8192, 4096), (8192, 4096))),
}


def run(name: str, call: Call) -> None:
    torch.backends.cuda.matmul.allow_tf32 = call.tf32
    torch.backends.cudnn.allow_tf32 = call.tf32
    inputs = call.inputs()
    # The first call loads modules, chooses an algorithm and allocates workspace.
    call.function(*inputs)
    torch.cuda.synchronize()
    with torch.cuda.nvtx.range(f"library {name}"):
        call.function(*inputs)
    torch.cuda.synchronize()


def main() -> None:
    names = sys.argv[1:] or list(CALLS)
    unknown = [name for name in names if name not in CALLS]
    if unknown:
        sys.exit(f"no call named {', '.join(unknown)}; the calls are {', '.join(CALLS)}")
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = False
    failed = False
    for name in names:
        try:
            run(name, CALLS[name])
            print(f"{name}: ran", flush=True)
        except Exception:
            print(f"{name}: FAILED", flush=True)
            traceback.print_exc()
            failed = True
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
