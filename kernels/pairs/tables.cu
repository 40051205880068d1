// A small table in the wrong kind of memory.

#include "bench.cuh"

namespace divergent_constant_reads {

constexpr int knots = 32, blocks = capacity / 4 / 256;

__constant__ float constant_curve[knots];

// Maps each value through a curve of straight pieces.
__device__ void apply_curve(const float* in, float* out, const float* curve) {
  const auto at = [=](float x) {
    const float place = x * (knots - 1);
    const int knot = static_cast<int>(place);
    return fmaf(place - knot, curve[knot + 1] - curve[knot], curve[knot]);
  };
  const float4 v = reinterpret_cast<const float4*>(in)[thread_index()];
  reinterpret_cast<float4*>(out)[thread_index()] = {at(v.x), at(v.y), at(v.z), at(v.w)};
}

// The constant cache serves one address at a time, and a warp asks for about 20 different ones.
__global__ void curve_in_constant_memory(const float* in, float* out) { apply_curve(in, out, constant_curve); }

// The curve is one line of L1, which serves all lanes at once.
__global__ void curve_in_global_memory(const float* in, float* out, const float* curve) { apply_curve(in, out, curve); }

Result run(const Bench& bench) {
  const float* curve = bench.in;
  check(cudaMemcpyToSymbol(constant_curve, curve, sizeof constant_curve, 0, cudaMemcpyDeviceToDevice));
  curve_in_constant_memory<<<blocks, 256>>>(bench.in, bench.flawed);
  curve_in_global_memory<<<blocks, 256>>>(bench.in, bench.fixed, curve);
  return {capacity};
}

}  // namespace divergent_constant_reads
