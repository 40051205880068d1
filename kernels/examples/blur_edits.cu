// Three edits of blur.cuh, which docs/capsules.md tries with -D EDIT=N.

__global__ void blur(const float* in, float* out, int width, int height) {
  // In all three, neighbouring threads take neighbouring pixels.
  const int y = blockIdx.y;
  const float* row = in + y * width;
#if EDIT == 1
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < width) out[y * width + x] = (row[max(x - 1, 0)] + row[x] + row[min(x + 1, width - 1)]) / 3;
#else
  // Four pixels a thread, and a multiplication for the division.
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (x >= width) return;
  const float4 own = *reinterpret_cast<const float4*>(row + x);
  const float left = row[max(x - 1, 0)];
#if EDIT == 2
  const float right = row[min(x + 4, width - 2)];  // wrong at the end of a row
#else
  const float right = row[min(x + 4, width - 1)];
#endif
  constexpr float third = 1.0F / 3;
  *reinterpret_cast<float4*>(out + y * width + x) = {(left + own.x + own.y) * third, (own.x + own.y + own.z) * third,
                                                     (own.y + own.z + own.w) * third, (own.z + own.w + right) * third};
#endif
}
