"""Launch-bound programs for `scripts/bench gaps`, which runs them in turn with and without warpgauge.

For each line "FRAMEWORK PROGRAM OUTER INNER" on its input, this runs some steps in the NVTX range OUTER, the last of
them also in the range INNER, and prints the time of those in nanoseconds.
"""

import contextlib
import functools
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "gpu/programs"))

Step = Callable[[], object]
STEPS_TO_WAKE_UP = 3
STEPS_TIMED = 8


class Torch:
    def __init__(self) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.nn = self.torch.nn
        self.models = importlib.import_module("torch_remedies")
        self.push, self.pop = self.torch.cuda.nvtx.range_push, self.torch.cuda.nvtx.range_pop

    def make(self, program: str) -> Step:
        with self.torch.device("cuda"):
            step: Step = getattr(self, program)()
        return step

    def wait(self, _: object) -> None:
        self.torch.cuda.synchronize()

    def decode(self) -> Any:
        return self.models.decode(())

    def compiled(self) -> Any:
        return self.models.compiled(())

    def cnn(self) -> Any:
        return self.models.cnn((), batch=1)

    def elementwise(self) -> Step:
        x = self.torch.randn(1024)
        return lambda: [(x * 2 + x).relu().clamp(max=3) for _ in range(40)]

    def training_of(self, model: Any, x: Any) -> Step:
        optimiser = self.torch.optim.AdamW(model.parameters())

        def step() -> None:
            optimiser.zero_grad()
            model(x).square().mean().backward()
            optimiser.step()

        return step

    def training(self) -> Step:
        nn = self.nn
        layers = (layer for _ in range(8) for layer in (nn.Linear(64, 64), nn.LayerNorm(64), nn.GELU()))
        return self.training_of(nn.Sequential(*layers), self.torch.randn(16, 64))

    def transformer(self) -> Step:
        model = self.nn.TransformerEncoder(self.nn.TransformerEncoderLayer(64, 2, 128, batch_first=True), 3)
        return self.training_of(model, self.torch.randn(2, 16, 64))

    def sampling(self) -> Step:
        words, cell, head = self.nn.Embedding(256, 64), self.nn.LSTMCell(64, 64), self.nn.Linear(64, 256)
        first = self.torch.zeros(1, dtype=self.torch.long)

        def step() -> None:
            token, state = first, None
            with self.torch.no_grad():
                for _ in range(16):
                    state = cell(words(token), state)
                    token = head(state[0]).softmax(-1).argmax(-1)
                    token.item()

        return step

    def messages(self) -> Step:
        nodes, edges = self.torch.randn(128, 32), self.torch.randint(128, (2, 512))
        layers = [self.nn.Linear(64, 32).requires_grad_(False) for _ in range(12)]

        def step() -> None:
            x = nodes
            for layer in layers:
                sent = layer(self.torch.cat([x[edges[0]], x[edges[1]]], 1)).tanh()
                x = self.torch.zeros_like(x).index_add_(0, edges[1], sent)

        return step


class Cupy:
    def __init__(self) -> None:
        self.cupy: Any = importlib.import_module("cupy")
        self.push, self.pop = self.cupy.cuda.nvtx.RangePush, self.cupy.cuda.nvtx.RangePop

    def make(self, program: str) -> Step:
        step: Step = getattr(self, program)()
        return step

    def wait(self, _: object) -> None:
        self.cupy.cuda.Device().synchronize()

    def elementwise(self) -> Step:
        x = self.cupy.ones(1024, "f")
        return lambda: [self.cupy.tanh(x * 2 + x) for _ in range(60)]

    def jacobi(self) -> Step:
        u = self.cupy.ones((32, 32), "f")

        def step() -> None:
            for _ in range(30):
                u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4

        return step


class Jax(Cupy):
    """JAX has no NVTX ranges for its users, so it takes CuPy's."""

    def __init__(self) -> None:
        super().__init__()
        self.jax: Any = importlib.import_module("jax")

    def wait(self, result: object) -> None:
        self.jax.block_until_ready(result)

    def loop(self) -> Step:
        update, x = self.jax.jit(lambda x: x * 0.5 + 1), self.jax.numpy.ones(1024)
        return lambda: functools.reduce(lambda y, _: update(y), range(100), x)

    def eager(self) -> Step:
        numpy = self.jax.numpy
        x = numpy.ones(1024)
        return lambda: [numpy.sin(x) * x - numpy.exp(x) for _ in range(20)]


@functools.cache
def framework_called(name: str) -> Torch | Cupy:
    kinds: dict[str, Callable[[], Torch | Cupy]] = {"PyTorch": Torch, "CuPy": Cupy, "JAX": Jax}
    return kinds[name]()


@functools.cache
def step_of(framework: str, program: str) -> Step:
    return framework_called(framework).make(program)


@contextlib.contextmanager
def nvtx_range(framework: Torch | Cupy, name: str) -> Iterator[None]:
    framework.push(name)
    yield
    framework.pop()


def time_of_steps(name: str, program: str, outer: str, inner: str) -> int:
    framework, step = framework_called(name), step_of(name, program)
    with nvtx_range(framework, outer):
        for _ in range(STEPS_TO_WAKE_UP):
            framework.wait(step())
        with nvtx_range(framework, inner):
            start = time.perf_counter_ns()
            for _ in range(STEPS_TIMED):
                framework.wait(step())
            return time.perf_counter_ns() - start


if __name__ == "__main__":
    for line in sys.stdin:
        print(time_of_steps(*line.split()), flush=True)
