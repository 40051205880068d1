// Flaws in how the work is dealt out to blocks and SMs.

#include "bench.cuh"

namespace {

__device__ void relax_all(const float* in, float* out, int items, int steps) {
  for (int i = thread_index(); i < items; i += thread_count()) out[i] = relax(in[i], steps);
}

}  // namespace

namespace small_grid {

constexpr int items = 1 << 19, steps = 2048;

__global__ void sixteen_blocks(const float* in, float* out) { relax_all(in, out, items, steps); }
__global__ void full_grid(const float* in, float* out) { relax_all(in, out, items, steps); }

Result run(const Bench& bench) {
  sixteen_blocks<<<16, 1024>>>(bench.in, bench.flawed);
  full_grid<<<items / 256, 256>>>(bench.in, bench.fixed);
  return {items};
}

}  // namespace small_grid

namespace tail_effect {

constexpr int per_thread = 8, steps = 2048;

__global__ void few_big_blocks(const float* in, float* out, int items) { relax_all(in, out, items, steps); }
__global__ void many_small_blocks(const float* in, float* out, int items) { relax_all(in, out, items, steps); }

Result run(const Bench& bench) {
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, few_big_blocks, 1024, 0));
  const int blocks = resident * bench.sms + bench.sms / 8 + 1, items = blocks * 1024 * per_thread;
  few_big_blocks<<<blocks, 1024>>>(bench.in, bench.flawed, items);
  many_small_blocks<<<items / 256, 256>>>(bench.in, bench.fixed, items);
  return {items};
}

}  // namespace tail_effect

namespace partial_warps {

constexpr int items = 1 << 20, steps = 2048;

__global__ void blocks_of_16(const float* in, float* out) { relax_all(in, out, items, steps); }
__global__ void blocks_of_256(const float* in, float* out) { relax_all(in, out, items, steps); }

Result run(const Bench& bench) {
  blocks_of_16<<<items / 16, 16>>>(bench.in, bench.flawed);
  blocks_of_256<<<items / 256, 256>>>(bench.in, bench.fixed);
  return {items};
}

}  // namespace partial_warps

namespace sm_imbalance {

constexpr int threads = 1024, rows_per_block = 16;

// A row's cost rises with its number, as in a triangular matrix.
__device__ void do_row(const float* in, float* out, int row) {
  const int i = row * threads + threadIdx.x;
  out[i] = relax(in[i], 64 * (1 + 4 * row / gridDim.x));
}

__global__ void rows_in_runs(const float* in, float* out) {
#pragma unroll 1
  for (int k = 0; k < rows_per_block; ++k) do_row(in, out, blockIdx.x * rows_per_block + k);
}
__global__ void rows_in_turn(const float* in, float* out) {
#pragma unroll 1
  for (int k = 0; k < rows_per_block; ++k) do_row(in, out, k * gridDim.x + blockIdx.x);
}

Result run(const Bench& bench) {
  rows_in_runs<<<bench.sms, threads>>>(bench.in, bench.flawed);
  rows_in_turn<<<bench.sms, threads>>>(bench.in, bench.fixed);
  return {bench.sms * rows_per_block * threads};
}

}  // namespace sm_imbalance
