"""`torch_remedies.py CASE...` runs one step of each case in an NVTX range of the case's name, after a warm-up.

A case is a model and the remedies to apply, such as `cnn+channels-last+fuse`. With `--time`, each case's usual time for
a step is printed as JSON, in nanoseconds. `--steps=N` puts N steps into each range, and into each of those times.
"CASE host" is the time of a loop on the CPU, because a shared host's speed differs from run to run, and
"CASE starts" is when the range starts.
"""

import json
import statistics
import sys
import time

import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel


class Bottleneck(nn.Module):
    def __init__(self, inputs, width, stride):
        super().__init__()
        self.narrow, self.first = nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width)
        self.mix, self.second = nn.Conv2d(width, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.widen, self.third = nn.Conv2d(width, 4 * width, 1, bias=False), nn.BatchNorm2d(4 * width)
        self.skip = nn.Conv2d(inputs, 4 * width, 1, stride, bias=False) if inputs != 4 * width else nn.Identity()

    def forward(self, x):
        y = self.first(self.narrow(x)).relu()
        y = self.second(self.mix(y)).relu()
        return (self.third(self.widen(y)) + self.skip(x)).relu()


def cnn(remedies, batch=128):
    layers, inputs = [nn.Conv2d(8, 64, 4, 4)], 64
    for width, stride in ((64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1)):
        layers.append(Bottleneck(inputs, width, stride))
        inputs = 4 * width
    model = nn.Sequential(*layers).half().eval().requires_grad_(False)
    images = torch.randn(batch, 8, 224, 224, dtype=torch.half)
    if "channels-last" in remedies:
        model, images = model.to(memory_format=torch.channels_last), images.to(memory_format=torch.channels_last)
    model = torch.compile(model, dynamic=False) if "fuse" in remedies else model
    return lambda: model(images)


class Block(nn.Module):
    def __init__(self, width, has_fused_attention):
        super().__init__()
        self.before, self.after = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.has_fused_attention = has_fused_attention

    def forward(self, x, mask):
        q, k, v = self.qkv(self.before(x)).unflatten(2, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        if self.has_fused_attention:
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            scores = (q @ k.transpose(-1, -2) / 8).masked_fill(mask, float("-inf"))
            mixed = scores.softmax(-1) @ v
        x = x + self.mix(mixed.transpose(1, 2).reshape(x.shape))
        return x + self.down(functional.gelu(self.up(self.after(x))))


class Transformer(nn.Module):
    def __init__(self, remedies, words, width=1024, layers=4):
        super().__init__()
        words += -words % 64 if "pad" in remedies else 0
        self.words, self.head = nn.Embedding(words, width), nn.Linear(width, words)
        self.blocks = nn.ModuleList(Block(width, "attention" in remedies) for _ in range(layers))

    def forward(self, tokens):
        mask = torch.ones(tokens.shape[1], tokens.shape[1], dtype=torch.bool, device="cuda").triu(1)
        x = self.words(tokens)
        for block in self.blocks:
            x = block(x, mask)
        return self.head(x)


def training(remedies):
    model = Transformer(remedies, words=8191)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4)
    tokens = torch.randint(8191, (16, 1024))
    for block in model.blocks if "fuse" in remedies else ():
        block.compile()

    def step():
        optimiser.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
        loss.backward()
        optimiser.step()

    return step


class DecoderLayer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv, self.mix = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width, bias=False)
        self.up, self.down = nn.Linear(width, 8 * width, bias=False), nn.Linear(4 * width, width, bias=False)
        self.register_buffer("cache", torch.randn(2, 1, width // 128, 512, 128))

    @staticmethod
    def normalise(x):
        wide = x.float()
        return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)

    def forward(self, x):
        q, k, v = self.qkv(self.normalise(x)).view(3, 1, -1, 1, 128)
        self.cache[0, :, :, -1:], self.cache[1, :, :, -1:] = k, v
        x = x + self.mix(functional.scaled_dot_product_attention(q, *self.cache).view(x.shape))
        gate, up = self.up(self.normalise(x)).chunk(2, -1)
        return x + self.down(functional.silu(gate) * up)


def decode(_):
    model = nn.Sequential(*(DecoderLayer(2048) for _ in range(16))).bfloat16().requires_grad_(False)
    token = torch.randn(1, 2048, dtype=torch.bfloat16)
    return lambda: model(token)


def compiled(remedies):
    model = Transformer({"attention", *remedies}, words=8192, width=512, layers=6).half().requires_grad_(False)
    model, tokens = torch.compile(model), torch.randint(8192, (1, 128))
    return lambda: model(tokens)


def fp32(remedies):
    model = nn.Sequential(nn.Linear(2048, 8192), nn.ReLU(), nn.Linear(8192, 2048)).requires_grad_(False)
    x = torch.randn(4096, 2048)

    def step():
        torch.set_float32_matmul_precision("high" if "tf32" in remedies else "highest")
        model(x)
        torch.set_float32_matmul_precision("highest")

    return step


def vocabulary(remedies):
    head = nn.Linear(2048, 32008 if "pad" in remedies else 32003, bias=False).bfloat16().requires_grad_(False)
    hidden = torch.randn(2048, 2048, dtype=torch.bfloat16)
    return lambda: head(hidden)


def attention_on(slow_backend, remedies, length, head_size):
    q, k, v = torch.randn(3, 8, 16, length, head_size, dtype=torch.bfloat16)

    def step():
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if "attention-backend" in remedies else slow_backend):
            functional.scaled_dot_product_attention(q, k, v)

    return step


def backend(remedies):
    return attention_on(SDPBackend.FLASH_ATTENTION, remedies, 4096, 128)


def fallback(remedies):
    return attention_on(SDPBackend.MATH, remedies, 1024, 64)


def casts(remedies):
    weights, x = torch.randn(4, 8192, 8192), torch.randn(256, 8192, dtype=torch.bfloat16)
    weights = weights.bfloat16() if "casts" in remedies else weights
    return lambda: [x @ weight.bfloat16() for weight in weights]


def chain(remedies):
    def activate(x):
        return 0.5 * x * (1 + torch.tanh(0.8 * (x + 0.04 * x * x * x)))

    activate, x = torch.compile(activate) if "fuse" in remedies else activate, torch.randn(1 << 26)
    return lambda: activate(x)


def allocator(remedies):
    def step():
        for size in range(1, 9):
            torch.ones(size << 24, device="cuda").sum()
            if "allocator" not in remedies:
                torch.cuda.empty_cache()

    return step


class SlowSamples(torch.utils.data.IterableDataset):
    def __iter__(self):
        while True:
            time.sleep(0.02)
            yield torch.ones(256, 1024, device="cpu")


def loader(_):
    model = nn.Linear(1024, 1024).requires_grad_(False)
    with torch.device("cpu"):
        batches = iter(torch.utils.data.DataLoader(SlowSamples(), batch_size=None, num_workers=1, prefetch_factor=4))
    return lambda: [model(next(batches).cuda()).sum().item() for _ in range(5)]


def graphed(step):
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def time_of(step):
    start = time.perf_counter_ns()
    step()
    torch.cuda.synchronize()
    return time.perf_counter_ns() - start


def repeated(step, count):
    return lambda: [time_of(step) for _ in range(count)]


def work_on_the_cpu():
    x = torch.ones(2, 2)
    for _ in range(700):
        (x + x).t()


def main(arguments):
    torch.manual_seed(0)
    times = {}
    steps = max(int(argument.partition("--steps=")[2] or 1) for argument in arguments)
    for case in (argument for argument in arguments if not argument.startswith("--")):
        model, *remedies = case.split("+")
        step = None  # so that the last case's memory can be freed
        torch.cuda.empty_cache()
        with torch.device("cuda"):
            step = globals()[model](remedies)
        step = repeated(graphed(step) if "cuda-graph" in remedies else step, steps)
        with torch.cuda.nvtx.range("warm-up"):
            rounds = [(time_of(work_on_the_cpu), time_of(step)) for _ in range(15 if "--time" in arguments else 5)][2:]
        times[f"{case} host"] = statistics.median(host for host, _ in rounds)
        if "--time" in arguments:
            times[case] = statistics.median(whole for _, whole in rounds)
        times[f"{case} starts"] = time.time()
        with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(case):
            step()
    print(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1:])
