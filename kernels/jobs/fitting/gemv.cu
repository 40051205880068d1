// GEMV. Every size is a multiple of the tiles, so no kernel has edge cases.
#include "../job.cuh"

using namespace jobs;

// y = A x, with A square and row-major.
namespace gemv {

constexpr int kSize = 8192;

__global__ void thread_per_row(const float* a, const float* x, float* y, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;  // flaw: too few threads to fill the GPU
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) {
    sum += a[row * n + k] * x[k];  // flaw: the lanes of a warp read different rows
  }
  y[row] = sum;
}

__global__ void warp_per_row(const float* a, const float* x, float* y, int n) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0.0f;
#pragma unroll 1
  for (int k = threadIdx.x % 32; k < n; k += 32) {
    sum += a[row * n + k] * x[k];  // flaw: one 4-byte load of the matrix in flight a thread
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void __launch_bounds__(256, 4)
    tuned(const float4* __restrict__ a, const float4* __restrict__ x, float* __restrict__ y) {
  constexpr int kLoads = kSize / 4 / 256;
  a += blockIdx.x * (kSize / 4);
  float4 values[kLoads];
#pragma unroll
  for (int i = 0; i < kLoads; ++i) values[i] = __ldcs(a + i * 256 + threadIdx.x);
  float sum = 0.0f;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) sum += dot(values[i], x[i * 256 + threadIdx.x]);
  sum = block_sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

Outcome run() {
  constexpr int n = kSize;
  const Buffer<float> a(n * n, -1, 1), x(n, -1, 1);
  Versions<float> versions(n);
  versions.run("thread_per_row", [&](auto& y) { thread_per_row<<<n / 128, 128>>>(a.get(), x.get(), y.get(), n); });
  versions.run("warp_per_row", [&](auto& y) { warp_per_row<<<n / 8, 256>>>(a.get(), x.get(), y.get(), n); });
  versions.run("tuned", [&](auto& y) { tuned<<<n, 256>>>(a.as<float4>(), x.as<float4>(), y.get()); });
  return versions.compare({2e-3f, 1e-4f});
}
const Registration registration("gemv", run);

}  // namespace gemv
