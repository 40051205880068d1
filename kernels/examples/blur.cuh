// One step of an image pipeline: see docs/capsules.md. Each pixel becomes the mean of three in its row.

#pragma once

__global__ void blur(const float* in, float* out, int width, int height) {
  const int y = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = blockIdx.y;
  if (y >= height) return;
  const float* row = in + y * width;
  out[y * width + x] = (row[max(x - 1, 0)] + row[x] + row[min(x + 1, width - 1)]) / 3;
}
