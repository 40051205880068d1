// Flaws in what a kernel keeps in registers, and a spill that is none.

#include "bench.cuh"

namespace {

// Diffusion around a ring of cells, all live throughout. They stay in registers only if `cells` is a constant.
template <int Cells, int Unroll = Cells>
__device__ float diffuse(float seed, int rounds, int cells = Cells) {
  float cell[Cells];
#pragma unroll
  for (int k = 0; k < Cells; ++k) cell[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    float carry = seed;
#pragma unroll Unroll
    for (int k = 0; k < cells; ++k) cell[k] = carry = fmaf(fmaf(cell[k], 0.5f, seed), 0.5f, 0.25f * carry);
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < Cells; ++k) sum += cell[k];
  return sum;
}

}  // namespace

namespace local_memory_traffic {

constexpr int items = 1 << 20, rounds = 16;

__global__ void computed_indices(const float* in, float* out, int cells) {
  out[thread_index()] = diffuse<32, 8>(in[thread_index()], rounds, cells);
}
__global__ void constant_indices(const float* in, float* out) {
  out[thread_index()] = diffuse<32>(in[thread_index()], rounds);
}

Result run(const Bench& bench) {
  computed_indices<<<items / 256, 256>>>(bench.in, bench.flawed, 32);
  constant_indices<<<items / 256, 256>>>(bench.in, bench.fixed);
  return {items};
}

}  // namespace local_memory_traffic

namespace register_spills {

constexpr int items = 1 << 20, rounds = 16;

__global__ void __maxnreg__(32) capped_registers(const float* in, float* out) {
  out[thread_index()] = diffuse<48>(in[thread_index()], rounds);
}
__global__ void enough_registers(const float* in, float* out) {
  out[thread_index()] = diffuse<48>(in[thread_index()], rounds);
}

Result run(const Bench& bench) {
  capped_registers<<<items / 256, 256>>>(bench.in, bench.flawed);
  enough_registers<<<items / 256, 256>>>(bench.in, bench.fixed);
  return {items};
}

}  // namespace register_spills

namespace register_limited_occupancy {

constexpr int per_thread = 8;

// One thread takes the path that sets the register count. It comes last, so no hot value is spilled around it.
__device__ void scale(const float* in, float* out, int rounds) {
#pragma unroll 1
  for (int k = 0; k < per_thread; ++k) {
    const int i = (blockIdx.x * per_thread + k) * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
  }
  if (thread_index() == 0) out[0] = diffuse<112>(in[0], rounds);
}

__global__ void rare_path_uncapped(const float* in, float* out, int rounds) { scale(in, out, rounds); }
__global__ void __maxnreg__(32) rare_path_capped(const float* in, float* out, int rounds) { scale(in, out, rounds); }

Result run(const Bench& bench) {
  rare_path_uncapped<<<capacity / per_thread / 256, 256>>>(bench.in, bench.flawed, 2);
  rare_path_capped<<<capacity / per_thread / 256, 256>>>(bench.in, bench.fixed, 2);
  return {capacity};
}

}  // namespace register_limited_occupancy

namespace healthy {

// Every thread of a warp reads the same gain: one sector, of which 4 bytes are used.
__device__ void apply_gain(const float4* in, const float* gains, float4* out, int rounds) {
  const float gain = gains[thread_index() / 32];
  const float4 v = in[thread_index()];
  out[thread_index()] = {gain * v.x, gain * v.y, gain * v.z, gain * v.w};
  if (thread_index() == 0) out[0].x = diffuse<48>(v.x, rounds);
}

__global__ void one_address_a_warp(const float4* in, const float* gains, float4* out, int rounds) {
  apply_gain(in, gains, out, rounds);
}
__global__ void __maxnreg__(32) cold_spill(const float4* in, const float* gains, float4* out, int rounds) {
  apply_gain(in, gains, out, rounds);
}

Result one_address_and_cold_spill(const Bench& bench) {
  const auto* in = reinterpret_cast<const float4*>(bench.in);
  one_address_a_warp<<<capacity / 4 / 256, 256>>>(in, bench.in, reinterpret_cast<float4*>(bench.flawed), 2);
  cold_spill<<<capacity / 4 / 256, 256>>>(in, bench.in, reinterpret_cast<float4*>(bench.fixed), 2);
  return {capacity};
}

}  // namespace healthy
