#pragma once

// Every multiply-add needs the result of the one before it.
__global__ void one_chain(float* out, float a) {
  float x = threadIdx.x;
#pragma unroll 256
  for (int i = 0; i < 32768; ++i) x = x * a + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

// As many multiply-adds, in two chains that do not wait for each other.
__global__ void two_chains(float* out, float a) {
  float x = threadIdx.x, y = blockIdx.x;
#pragma unroll 128
  for (int i = 0; i < 16384; ++i) {
    x = x * a + 1;
    y = y * a + 1;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = x + y;
}
