"""The `step` kernel of cells.cuh, compiled by NVRTC and run on CuPy's memory pool."""

import cupy
import numpy as np

SOURCE = """
extern "C" __global__ void step(unsigned* rounds, float* values) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned count = min(rounds[at]++, 10000u);
  float value = values[at];
#pragma unroll 1
  for (unsigned i = 0; i < count; ++i) value = fmaf(value, 0.999f, 1.0f);
  values[at] = value;
}
"""

step = cupy.RawKernel(SOURCE, "step", options=("-lineinfo",))
rounds = cupy.asarray(np.full(1024, 10, dtype=np.uint32))
values = cupy.asarray(np.arange(1024, dtype=np.float32))
for _ in range(3):
    step((8,), (128,), (rounds, values))
print(rounds.get().sum(), values.get().astype(np.float64).sum())
