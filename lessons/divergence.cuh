#pragma once

__global__ void straight(float* data, float a) { data[threadIdx.x] = data[threadIdx.x] * a + 1; }

// 64 multiplications on one path, 64 additions on the other.
__device__ inline float either(bool multiply, float x, float a) {
  if (multiply) {
#pragma unroll
    for (int i = 0; i < 64; ++i) x *= a;
  } else {
#pragma unroll
    for (int i = 0; i < 64; ++i) x += a;
  }
  return x;
}

__global__ void by_thread(float* data, float a) {
  const bool odd_thread = threadIdx.x % 2 == 1;
  data[threadIdx.x] = either(odd_thread, data[threadIdx.x], a);
}

__global__ void by_warp(float* data, float a) {
  const bool odd_warp = threadIdx.x / 32 % 2 == 1;
  data[threadIdx.x] = either(odd_warp, data[threadIdx.x], a);
}
