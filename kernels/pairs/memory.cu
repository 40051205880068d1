// Flaws in how a kernel uses global memory, and the wide accesses that only look like one.

#include "bench.cuh"

namespace uncoalesced_global_access {

constexpr int rows = 4096, columns = capacity / rows, side = 32, band = 8;

__device__ void scale_tile(const float* __restrict__ in, float* __restrict__ out, bool x_along_row) {
  for (int k = 0; k < side; k += band) {
    const int row = blockIdx.y * side + (x_along_row ? threadIdx.y + k : threadIdx.x);
    const int column = blockIdx.x * side + (x_along_row ? threadIdx.x : threadIdx.y + k);
    out[row * columns + column] = 2 * in[row * columns + column];
  }
}

__global__ void scale_by_columns(const float* in, float* out) { scale_tile(in, out, false); }
__global__ void scale_by_rows(const float* in, float* out) { scale_tile(in, out, true); }

Result run(const Bench& bench) {
  const dim3 grid(columns / side, rows / side), block(side, band);
  scale_by_columns<<<grid, block>>>(bench.in, bench.flawed);
  scale_by_rows<<<grid, block>>>(bench.in, bench.fixed);
  return {capacity};
}

}  // namespace uncoalesced_global_access

namespace narrow_accesses {

__global__ void invert_bytes(const unsigned char* in, unsigned char* out) {
  for (size_t i = thread_index(); i < capacity * sizeof(float); i += thread_count()) out[i] = ~in[i];
}

__global__ void invert_vectors(const uint4* in, uint4* out) {
  const uint4 v = in[thread_index()];
  out[thread_index()] = {~v.x, ~v.y, ~v.z, ~v.w};
}

Result run(const Bench& bench) {
  constexpr int blocks = capacity / 4 / 256;
  invert_bytes<<<blocks, 256>>>(reinterpret_cast<const unsigned char*>(bench.in),
                                reinterpret_cast<unsigned char*>(bench.flawed));
  invert_vectors<<<blocks, 256>>>(reinterpret_cast<const uint4*>(bench.in), reinterpret_cast<uint4*>(bench.fixed));
  return {capacity};
}

}  // namespace narrow_accesses

namespace memory_queue_throttle {

constexpr int items = 1 << 22, degree = 256;

// Each lane has its own polynomial, whose coefficients stay in L1.
template <int Items>
__device__ void evaluate(const float* __restrict__ in, float* __restrict__ out) {
  float x[Items], sum[Items] = {};
  for (int k = 0; k < Items; ++k) x[k] = in[thread_index() + k * thread_count()];
  const float* coefficients = in + threadIdx.x % 32;
#pragma unroll 64
  for (int power = 0; power < degree; ++power) {
    const float coefficient = coefficients[power * 32];
    for (int k = 0; k < Items; ++k) sum[k] = fmaf(sum[k], x[k], coefficient);
  }
  for (int k = 0; k < Items; ++k) out[thread_index() + k * thread_count()] = sum[k];
}

__global__ void load_for_each_item(const float* in, float* out) { evaluate<1>(in, out); }
__global__ void load_for_four_items(const float* in, float* out) { evaluate<4>(in, out); }

Result run(const Bench& bench) {
  load_for_each_item<<<items / 256, 256>>>(bench.in, bench.flawed);
  load_for_four_items<<<items / 4 / 256, 256>>>(bench.in, bench.fixed);
  return {items};
}

}  // namespace memory_queue_throttle

namespace atomic_contention {

constexpr int threads = 1 << 18;

__device__ float partial_sum(const float* in) {
  float sum = 0;
#pragma unroll 16
  for (int k = 0; k < capacity / threads; ++k) sum += in[k * threads + thread_index()];
  return sum;
}

__global__ void sum_atomic_per_thread(const float* in, float* total) { atomicAdd(total, partial_sum(in)); }

__global__ void sum_atomic_per_block(const float* in, float* total) {
  __shared__ float of_block;
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  float sum = partial_sum(in);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&of_block, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, of_block);
}

Result run(const Bench& bench) {
  check(cudaMemset(bench.flawed, 0, sizeof(float)));
  check(cudaMemset(bench.fixed, 0, sizeof(float)));
  sum_atomic_per_thread<<<threads / 256, 256>>>(bench.in, bench.flawed);
  sum_atomic_per_block<<<threads / 256, 256>>>(bench.in, bench.fixed);
  return {1, 1e-4f};
}

}  // namespace atomic_contention

namespace healthy {

// 8 and 16 sectors a request, all of them needed.
__global__ void global_8_bytes(const float2* __restrict__ in, float2* __restrict__ out) {
  for (int k = 0; k < 2; ++k) out[thread_index() + k * thread_count()] = in[thread_index() + k * thread_count()];
}
__global__ void global_16_bytes(const float4* in, float4* out) { out[thread_index()] = in[thread_index()]; }

Result wide_global(const Bench& bench) {
  constexpr int blocks = capacity / 4 / 256;
  global_8_bytes<<<blocks, 256>>>(reinterpret_cast<const float2*>(bench.in), reinterpret_cast<float2*>(bench.flawed));
  global_16_bytes<<<blocks, 256>>>(reinterpret_cast<const float4*>(bench.in), reinterpret_cast<float4*>(bench.fixed));
  return {capacity};
}

// Swaps the halves of each run of 1024 floats: 2 and 4 wavefronts a request, all of them needed.
template <class Vector>
__device__ void swap_halves(const float* in, float* out) {
  constexpr int count = 1024 * sizeof(float) / sizeof(Vector);
  __shared__ Vector stage[count];
  const int first = blockIdx.x * count + threadIdx.x;
  for (int k = 0; k < count; k += 256) stage[threadIdx.x + k] = reinterpret_cast<const Vector*>(in)[first + k];
  __syncthreads();
  for (int k = 0; k < count; k += 256) reinterpret_cast<Vector*>(out)[first + k] = stage[(threadIdx.x + k) ^ count / 2];
}

__global__ void shared_8_bytes(const float* in, float* out) { swap_halves<float2>(in, out); }
__global__ void shared_16_bytes(const float* in, float* out) { swap_halves<float4>(in, out); }

Result wide_shared(const Bench& bench) {
  shared_8_bytes<<<capacity / 1024, 256>>>(bench.in, bench.flawed);
  shared_16_bytes<<<capacity / 1024, 256>>>(bench.in, bench.fixed);
  return {capacity};
}

}  // namespace healthy
