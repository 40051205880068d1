"""Two launches of a fused multiply-add that overwrites its first argument."""

import jax
import numpy as np

multiply_add = jax.jit(lambda x, y, z: x * y + z, donate_argnums=0)

generator = np.random.default_rng(0)
x, y, z = (jax.device_put(generator.random(1 << 20, dtype=np.float32), jax.devices("gpu")[0]) for _ in range(3))
for _ in range(2):
    x = multiply_add(x, y, z)
print(np.asarray(x).astype(np.float64).sum())
