#pragma once

// Stands in for work: every warp stays equally long, so none leaves its slot early.
__device__ inline float stay(long long cycles) {
  const long long start = clock64();
  long long now = start;
  while (now - start < cycles) now = clock64();
  return now < start ? 1.0f : 0.0f;
}

// The launch sets the size of `tile`.
__global__ void tiled(float* out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = stay(40000);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = tile[blockDim.x - 1];
}
