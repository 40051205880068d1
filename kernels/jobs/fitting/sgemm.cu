// GEMM in FP32. Every size is a multiple of the tiles, so no kernel has edge cases.
#include "../job.cuh"
#include "register_tile.cuh"

using namespace jobs;

// C = A B, all square and row-major.
namespace sgemm {

constexpr int kSize = 2048;

__global__ void naive(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) {
    sum += a[row * n + k] * b[k * n + column];  // flaw: two global loads for each multiply-add
  }
  c[row * n + column] = sum;
}

__global__ void __launch_bounds__(1024) tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[32][32];
  __shared__ float tile_b[32][32];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * 32 + x;
  const int row = blockIdx.y * 32 + y;
  float sum = 0.0f;
  for (int base = 0; base < n; base += 32) {
    tile_a[y][x] = a[row * n + base + x];
    tile_b[y][x] = b[(base + y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) {
      sum += tile_a[y][k] * tile_b[k][x];  // flaw: both operands of each multiply-add come from shared memory
    }
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// A block of 512 threads makes 64 x 64 outputs, eight of one column in each thread.
__global__ void __launch_bounds__(512) register_column(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[64][8];
  __shared__ float tile_b[8][64];
  const int x = threadIdx.x % 64;
  const int y = threadIdx.x / 64;
  const int top = blockIdx.y * 64;
  const int column = blockIdx.x * 64 + x;
  float sums[8] = {};
  for (int base = 0; base < n; base += 8) {
    tile_a[threadIdx.x / 8][threadIdx.x % 8] = a[(top + threadIdx.x / 8) * n + base + threadIdx.x % 8];
    tile_b[y][x] = b[(base + y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const float right = tile_b[k][x];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        sums[i] += tile_a[y * 8 + i][k] * right;  // flaw: one shared operand for each multiply-add
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) c[(top + y * 8 + i) * n + column] = sums[i];
}

__device__ __forceinline__ void add_outer_product(float (&sums)[8][8], const float (&left)[8],
                                                  const float (&right)[8]) {
#pragma unroll
  for (int i = 0; i < 8; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) sums[i][j] += left[i] * right[j];
  }
}

// A block of 256 threads makes 128 x 128 outputs, 8 x 8 in each thread. Tiles and fragments are both double-buffered,
// which hides both latencies and needs one barrier a tile.
__global__ void __launch_bounds__(256, 2)
    tuned(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ __align__(16) float tile_a[2][8][132];  // Transposed; the padding keeps its stores free of conflicts.
  __shared__ __align__(16) float tile_b[2][8][128];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  // A warp covers 4 x 8 threads' outputs, and neighbouring lanes share addresses in both tiles.
  const int x = (warp % 2 * 8 + lane / 2 % 8) * 4;
  const int y = (warp / 2 * 4 + lane / 16 * 2 + lane % 2) * 4;
  const int a_row = threadIdx.x / 2;
  const int a_k = threadIdx.x % 2 * 4;
  a += (blockIdx.y * 128 + a_row) * n + a_k;
  b += warp * n + blockIdx.x * 128 + lane * 4;

  float4 next_a = *reinterpret_cast<const float4*>(a);
  float4 next_b = *reinterpret_cast<const float4*>(b);
  const auto publish = [&](int buffer) {
    tile_a[buffer][a_k][a_row] = next_a.x;
    tile_a[buffer][a_k + 1][a_row] = next_a.y;
    tile_a[buffer][a_k + 2][a_row] = next_a.z;
    tile_a[buffer][a_k + 3][a_row] = next_a.w;
    *reinterpret_cast<float4*>(&tile_b[buffer][warp][lane * 4]) = next_b;
    __syncthreads();
  };
  publish(0);

  float sums[8][8] = {};
  __align__(16) float left[2][8];
  __align__(16) float right[2][8];
  load_fragment(left[0], &tile_a[0][0][y]);
  load_fragment(right[0], &tile_b[0][0][x]);
  for (int base = 0; base < n; base += 16) {
#pragma unroll
    for (int buffer = 0; buffer < 2; ++buffer) {
      if (base + buffer * 8 + 8 < n) {
        a += 8;
        b += 8 * n;
        next_a = *reinterpret_cast<const float4*>(a);
        next_b = *reinterpret_cast<const float4*>(b);
      }
#pragma unroll
      for (int k = 0; k < 8; ++k) {
        const int source = k == 7 ? 1 - buffer : buffer;
        if (k == 7) publish(source);
        load_fragment(left[(k + 1) % 2], &tile_a[source][(k + 1) % 8][y]);
        load_fragment(right[(k + 1) % 2], &tile_b[source][(k + 1) % 8][x]);
        add_outer_product(sums, left[k % 2], right[k % 2]);
      }
    }
  }
  store_outputs(c + (blockIdx.y * 128 + y) * n + blockIdx.x * 128 + x, n, sums);
}

Outcome run() {
  constexpr int n = kSize;
  const Buffer<float> a(n * n, -1, 1), b(n * n, -1, 1);
  Versions<float> versions(n * n);
  versions.run("naive", [&](auto& c) { naive<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a.get(), b.get(), c.get(), n); });
  versions.run("tiled", [&](auto& c) { tiled<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a.get(), b.get(), c.get(), n); });
  versions.run("register_column",
               [&](auto& c) { register_column<<<dim3(n / 64, n / 64), 512>>>(a.get(), b.get(), c.get(), n); });
  versions.run("tuned", [&](auto& c) { tuned<<<dim3(n / 128, n / 128), 256>>>(a.get(), b.get(), c.get(), n); });
  return versions.compare({1e-3f, 1e-4f});
}
const Registration registration("sgemm", run);

}  // namespace sgemm
