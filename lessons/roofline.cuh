#pragma once

#include <mma.h>

// y = a * x + y. Four floats a thread keep enough bytes in flight to fill the memory bus.
__global__ void saxpy(float a, const float4* x, float4* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 u = x[i], v = y[i];
  y[i] = {a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w};
}

// SAXPY's traffic, with `rounds` multiply-adds on each element.
__global__ void horner(float a, const float4* x, float4* y, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 u = x[i];
  float4 v = y[i];
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    v = {a * v.x + u.x, a * v.y + u.y, a * v.z + u.z, a * v.w + u.w};
  }
  y[i] = v;
}

// Each warp reads two 16 x 16 tiles, multiplies them `rounds` times, and writes one.
__global__ void tile_product(const half* a, const half* b, half* c, int rounds) {
  using namespace nvcuda::wmma;
  const int tile = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 256;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, half> sum;
  load_matrix_sync(left, a + tile, 16);
  load_matrix_sync(right, b + tile, 16);
  fill_fragment(sum, 0);
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) mma_sync(sum, left, right, sum);
  store_matrix_sync(c + tile, sum, 16, mem_row_major);
}
