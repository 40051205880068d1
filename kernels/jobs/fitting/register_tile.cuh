// Moves a thread's 8 x 8 tile of an FP32 GEMM into and out of its registers.
#pragma once

// Two groups of four values, 64 apart, so that a warp's 16-byte shared loads are contiguous.
__device__ __forceinline__ void load_fragment(float (&fragment)[8], const float* from) {
  *reinterpret_cast<float4*>(fragment) = *reinterpret_cast<const float4*>(from);
  *reinterpret_cast<float4*>(fragment + 4) = *reinterpret_cast<const float4*>(from + 64);
}

__device__ __forceinline__ void store_outputs(float* corner, int n, const float (&sums)[8][8]) {
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float* row = corner + (i / 4 * 64 + i % 4) * n;
    *reinterpret_cast<float4*>(row) = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    *reinterpret_cast<float4*>(row + 64) = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
}
