#pragma once

// `data` holds zeros, but the GPU cannot know that: each address waits for the load before it.
__global__ void walk(const int* data, int* out) {
  const int threads = gridDim.x * blockDim.x, me = blockIdx.x * blockDim.x + threadIdx.x;
  int at = me;
#pragma unroll 8
  for (int step = 0; step < 256; ++step) at += threads + data[at];
  out[me] = at;
}

// The same walk, with 16 bytes in each thread's load.
__global__ void walk_wide(const int4* data, int* out) {
  const int threads = gridDim.x * blockDim.x, me = blockIdx.x * blockDim.x + threadIdx.x;
  int at = me;
#pragma unroll 8
  for (int step = 0; step < 256; ++step) {
    const int4 four = data[at];
    at += threads + four.x + four.y + four.z + four.w;
  }
  out[me] = at;
}
