// GEMM in FP16. Every size is a multiple of the tiles, so no kernel has edge cases.
#include <mma.h>

#include <algorithm>

#include "../job.cuh"
#include "register_tile.cuh"

using namespace jobs;

// C = A transpose(B), as in a linear layer: half inputs, FP32 sums and output.
namespace hgemm {

constexpr int kSize = 4096;

// A warp makes 16 x 16 outputs.
__global__ void tiny_wmma_tiles(const half* a, const half* b, float* c, int n) {
  namespace wmma = nvcuda::wmma;
  const int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0f);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, a + row * n + k, n);      // flaw: fragment from global memory, used once
    wmma::load_matrix_sync(right, b + column * n + k, n);  // flaw: fragment from global memory, used once
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(c + row * n + column, sums, n, wmma::mem_row_major);
}

// A sound register-tiled product, on the wrong units.
__global__ void __launch_bounds__(256, 2)
    fp32_cores(const half* __restrict__ a, const half* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ __align__(16) float tile_a[16][128];
  __shared__ __align__(16) float tile_b[16][128];
  const int x = threadIdx.x % 16 * 4;
  const int y = threadIdx.x / 16 * 4;
  const int load_row = threadIdx.x % 128;
  const int load_k = threadIdx.x / 128 * 8;
  a += (blockIdx.y * 128 + load_row) * n + load_k;
  b += (blockIdx.x * 128 + load_row) * n + load_k;
  float sums[8][8] = {};
  for (int base = 0; base < n; base += 16) {
    const uint4 from_a = *reinterpret_cast<const uint4*>(a + base);
    const uint4 from_b = *reinterpret_cast<const uint4*>(b + base);
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      tile_a[load_k + k][load_row] = __half2float(reinterpret_cast<const half*>(&from_a)[k]);
      tile_b[load_k + k][load_row] = __half2float(reinterpret_cast<const half*>(&from_b)[k]);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      __align__(16) float left[8];
      __align__(16) float right[8];
      load_fragment(left, &tile_a[k][y]);
      load_fragment(right, &tile_b[k][x]);
#pragma unroll
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) {
          sums[i][j] += left[i] * right[j];  // flaw: half-precision product without tensor cores
        }
      }
    }
    __syncthreads();
  }
  store_outputs(c + (blockIdx.y * 128 + y) * n + blockIdx.x * 128 + x, n, sums);
}

// A tile is 128 rows of 64 halves, that is, of eight 16-byte chunks. A stage holds one tile of each matrix.
constexpr int kTileChunks = 128 * 8;
constexpr int kStageBytes = 2 * kTileChunks * 16;
constexpr int kMostStages = 3;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr int kStages = 2;  // Turing has 64 KiB of shared memory.
#else
constexpr int kStages = kMostStages;
#endif

// The XOR spreads the eight rows that ldmatrix reads together over all banks.
__device__ __forceinline__ int chunk_index(int row, int chunk) { return row * 8 + (chunk ^ (row & 7)); }

__device__ __forceinline__ uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ __forceinline__ void copy_chunk(uint4* to, const half* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
#else
  *to = *reinterpret_cast<const uint4*>(from);
#endif
}

__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

__device__ __forceinline__ void await_oldest_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 2) : "memory");
#endif
  __syncthreads();
}

__device__ __forceinline__ void load_matrices(uint32_t (&to)[4], const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(row))
               : "memory");
}

__device__ __forceinline__ void multiply_add(float (&c)[4], const uint32_t (&a)[4], const uint32_t* b) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#endif
}

// Four warps make 128 x 128 outputs, 64 x 64 each, from a ring of asynchronously filled stages.
__global__ void __launch_bounds__(128, 2)
    tuned(const half* __restrict__ a, const half* __restrict__ b, float* __restrict__ c, int n) {
  extern __shared__ __align__(128) uint4 stages[];
  const int lane = threadIdx.x % 32;
  const int warp_row = threadIdx.x / 64 * 64;
  const int warp_column = threadIdx.x / 32 % 2 * 64;
  // Blocks go down strips of gridDim.x tiles, so that those that run together share their inputs in L2.
  const int top = blockIdx.y * 128;
  const int left_edge = (blockIdx.z * gridDim.x + blockIdx.x) * 128;
  const int copy_row = threadIdx.x / 8;
  const int copy_column = threadIdx.x % 8;
  a += (top + copy_row) * n + copy_column * 8;
  b += (left_edge + copy_row) * n + copy_column * 8;
  const int steps = n / 64;

  const auto fetch = [&](int step) {
    if (step < steps) {
      uint4* to = stages + step % kStages * 2 * kTileChunks + chunk_index(copy_row, copy_column);
#pragma unroll
      for (int row = 0; row < 128; row += 16) {
        copy_chunk(to + row * 8, a + row * n + step * 64);
        copy_chunk(to + row * 8 + kTileChunks, b + row * n + step * 64);
      }
    }
    commit_copies();  // Even when empty, so that the count of pending groups stays the same.
  };
  for (int step = 0; step < kStages - 1; ++step) fetch(step);

  float sums[4][8][4] = {};
  for (int step = 0; step < steps; ++step) {
    await_oldest_stage();
    const uint4* tile_a = stages + step % kStages * 2 * kTileChunks;
    const uint4* tile_b = tile_a + kTileChunks;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      uint32_t left[4][4];
      uint32_t right[4][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        load_matrices(left[i], tile_a + i * 128 + chunk_index(warp_row + lane % 16, 2 * k + lane / 16));
        load_matrices(right[i],
                      tile_b + i * 128 + chunk_index(warp_column + lane / 16 * 8 + lane % 8, 2 * k + lane / 8 % 2));
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) multiply_add(sums[i][j], left[i], right[j / 2] + j % 2 * 2);
      }
      if (k == 0) fetch(step + kStages - 1);  // After the tensor cores have been given work.
    }
  }

  c += (top + warp_row + lane / 4) * n + left_edge + warp_column + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      *reinterpret_cast<float2*>(c + i * 16 * n + j * 8) = {sums[i][j][0], sums[i][j][1]};
      *reinterpret_cast<float2*>(c + (i * 16 + 8) * n + j * 8) = {sums[i][j][2], sums[i][j][3]};
    }
  }
}

Outcome run() {
  constexpr int n = kSize;
  const Buffer<half> a(n * n, -1, 1), b(n * n, -1, 1);
  const int shared = std::min(kMostStages * kStageBytes, device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  check(cudaFuncSetAttribute(tuned, cudaFuncAttributeMaxDynamicSharedMemorySize, shared), "cudaFuncSetAttribute");
  Versions<float> versions(n * n);
  versions.run("tiny_wmma_tiles",
               [&](auto& c) { tiny_wmma_tiles<<<dim3(n / 64, n / 32), dim3(128, 2)>>>(a.get(), b.get(), c.get(), n); });
  versions.run("fp32_cores",
               [&](auto& c) { fp32_cores<<<dim3(n / 128, n / 128), 256>>>(a.get(), b.get(), c.get(), n); });
  versions.run("tuned",
               [&](auto& c) { tuned<<<dim3(16, n / 128, n / 128 / 16), 128, shared>>>(a.get(), b.get(), c.get(), n); });
  return versions.compare({2e-2f, 1e-3f});
}
const Registration registration("hgemm", run);

}  // namespace hgemm
