#pragma once

// Reads four floats, does `fmas` multiply-adds on each, and writes them. The four chains are independent, and the loop
// is unrolled completely, so without the multiply-adds only a copy is left.
template <int fmas>
__global__ void load_work_store(const float4* in, float4* out, float a) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = in[i];
#pragma unroll
  for (int k = 0; k < fmas; ++k) v = {v.x * a + 1, v.y * a + 1, v.z * a + 1, v.w * a + 1};
  out[i] = v;
}
