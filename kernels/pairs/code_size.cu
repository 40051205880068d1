// A loop whose body outgrows the instruction caches.

#include "bench.cuh"

namespace instruction_cache_misses {

constexpr int chains = 4, steps = 3072, rounds = 6, threads = 256;

template <int Unroll>
__device__ void iterate(const float* in, float* out) {
  float v[chains];
  for (int k = 0; k < chains; ++k) v[k] = in[k * thread_count() + thread_index()];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll Unroll
    for (int step = 0; step < steps; ++step) {
      for (int k = 0; k < chains; ++k) v[k] = fmaf(v[k], v[k], -1.5f);
    }
  }
  for (int k = 0; k < chains; ++k) out[k * thread_count() + thread_index()] = v[k];
}

__global__ void unrolled_fully(const float* in, float* out) { iterate<steps>(in, out); }  // 192 KiB of code
__global__ void unrolled_by_32(const float* in, float* out) { iterate<32>(in, out); }

Result run(const Bench& bench) {
  unrolled_fully<<<bench.sms, threads>>>(bench.in, bench.flawed);
  unrolled_by_32<<<bench.sms, threads>>>(bench.in, bench.fixed);
  return {bench.sms * threads * chains};
}

}  // namespace instruction_cache_misses
