#pragma once

#include "occupancy.cuh"

// Loads `live` coefficients, and needs every one of them after the wait. `volatile` keeps the loads before it.
template <int live>
__device__ inline float polynomial(const volatile float* coefficients) {
  float held[live];
#pragma unroll
  for (int i = 0; i < live; ++i) held[i] = coefficients[i * 256 + threadIdx.x];
  const float x = stay(60000);
  float sum = 0;
#pragma unroll
  for (int i = 0; i < live; ++i) sum = sum * x + held[i];
  return sum;
}

template <int live>
__global__ void hold_all(const float* coefficients, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = polynomial<live>(coefficients);
}

// Four blocks of 256 threads must fit on an SM, which leaves a thread 64 registers.
template <int live>
__global__ void __launch_bounds__(256, 4) hold_capped(const float* coefficients, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = polynomial<live>(coefficients);
}

// Loads each coefficient when it is needed.
__global__ void load_late(const float* coefficients, float* out, int live) {
  const float x = stay(60000);
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < live; ++i) sum = sum * x + coefficients[i * 256 + threadIdx.x];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
