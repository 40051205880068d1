// Atomics that are spread over many addresses and still cost more than they need to.

#include "bench.cuh"

namespace {

__device__ float sum_of_four(const float* in, int i) {
  const float4 v = reinterpret_cast<const float4*>(in)[i];
  return v.x + v.y + v.z + v.w;
}

void zero_outputs(const Bench& bench, int count) {
  check(cudaMemset(bench.flawed, 0, count * sizeof(float)));
  check(cudaMemset(bench.fixed, 0, count * sizeof(float)));
}

}  // namespace

namespace costly_fences {

constexpr int per_thread = 4, blocks = capacity / 4 / per_thread / 256, columns = 1 << 16;

// Each column's sum, and its sum of squares. Nothing reads them before the kernel ends, so no order is needed.
template <class Add>
__device__ void add_moments(const float* in, float* out, Add add) {
  const int first = blockIdx.x * per_thread * 256 + threadIdx.x;
  float value[per_thread];
  for (int k = 0; k < per_thread; ++k) value[k] = sum_of_four(in, first + k * 256);
  for (int k = 0; k < per_thread; ++k) {
    const unsigned column = static_cast<unsigned>(first + k * 256) % columns;
    add(out + column, value[k]);
    add(out + columns + column, value[k] * value[k]);
  }
}

// A fence holds its warp until the whole GPU can see the warp's earlier writes.
__global__ void fenced_atomics(const float* in, float* out) {
  add_moments(in, out, [](float* total, float value) {
    __threadfence();
    atomicAdd(total, value);
    __threadfence();
  });
}

__global__ void relaxed_atomics(const float* in, float* out) {
  add_moments(in, out, [](float* total, float value) { atomicAdd(total, value); });
}

Result run(const Bench& bench) {
  zero_outputs(bench, 2 * columns);
  fenced_atomics<<<blocks, 256>>>(bench.in, bench.flawed);
  relaxed_atomics<<<blocks, 256>>>(bench.in, bench.fixed);
  return {2 * columns, 1e-5f};
}

}  // namespace costly_fences

namespace retry_loops {

constexpr int threads = 512, blocks = capacity / 4 / threads;

// A block has one total for each lane, and all of its 16 warps add to them. The sums are exact in any order.
__device__ float* total_of_lane(float* out) { return out + blockIdx.x * 32 + threadIdx.x % 32; }

// An attempt fails only if another warp's has succeeded, so a thread makes at most 16.
__global__ void add_by_compare_and_swap(const float* in, float* out) {
  const float value = sum_of_four(in, thread_index());
  auto* total = reinterpret_cast<unsigned*>(total_of_lane(out));
  unsigned seen = *total, expected;
  do {
    expected = seen;
    seen = atomicCAS(total, expected, __float_as_uint(__uint_as_float(expected) + value));
  } while (seen != expected);
}

__global__ void add_natively(const float* in, float* out) {
  atomicAdd(total_of_lane(out), sum_of_four(in, thread_index()));
}

Result run(const Bench& bench) {
  zero_outputs(bench, 32 * blocks);
  add_by_compare_and_swap<<<blocks, threads>>>(bench.in, bench.flawed);
  add_natively<<<blocks, threads>>>(bench.in, bench.fixed);
  return {32 * blocks};
}

}  // namespace retry_loops
