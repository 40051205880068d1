// A look-up table in constant memory, and its twin in global memory.
#include <cstdint>

#include "twins.cuh"

// One vector times a matrix of 7-bit codes, which a table of 128 bytes turns into weights. Each block sums a slice of the rows.
constexpr int code_rows = 8192, code_vectors = 1024, slice_rows = 64;
__constant__ signed char levels_constant[128];
__device__ __align__(128) signed char levels_global[128];

template <bool constant> __device__ __forceinline__ void decode(const uint4* __restrict__ codes, const int* __restrict__ x, int4* __restrict__ partial) {
  const int vector = blockIdx.x * blockDim.x + threadIdx.x;
  int sums[16] = {};
#pragma unroll 4
  for (int i = 0; i < slice_rows; ++i) {
    const int row = blockIdx.y * slice_rows + i, value = x[row];
    const uint4 packed = codes[row * code_vectors + vector];
    const unsigned words[] = {packed.x, packed.y, packed.z, packed.w};
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      const unsigned code = words[j / 4] >> j % 4 * 8 & 127;
      sums[j] += value * (constant ? levels_constant[code] : levels_global[code]);  // costly
    }
  }
#pragma unroll
  for (int j = 0; j < 4; ++j) partial[(blockIdx.y * 4 + j) * code_vectors + vector] = make_int4(sums[4 * j], sums[4 * j + 1], sums[4 * j + 2], sums[4 * j + 3]);
}

__global__ void __launch_bounds__(256, 4) decode_slow(const uint4* codes, const int* x, int4* partial) { decode<true>(codes, x, partial); }
__global__ void __launch_bounds__(256, 4) decode_fast(const uint4* codes, const int* x, int4* partial) { decode<false>(codes, x, partial); }

int main() {
  signed char levels[128];
  for (int i = 0; i < 128; ++i) levels[i] = (i - 64) * abs(i - 64) / 33;
  CHECK(cudaMemcpyToSymbol(levels_constant, levels, sizeof levels));
  CHECK(cudaMemcpyToSymbol(levels_global, levels, sizeof levels));
  const size_t outputs = size_t(code_rows / slice_rows) * code_vectors * 16;
  auto codes = reinterpret_cast<const uint4*>(array<unsigned char>(size_t(code_rows) * code_vectors * 16, 128));
  int *x = array<int>(code_rows, 100), *slow = array<int>(outputs), *fast = array<int>(outputs);
  const dim3 grid(code_vectors / 256, code_rows / slice_rows);
  decode_slow<<<grid, 256>>>(codes, x, reinterpret_cast<int4*>(slow));
  decode_fast<<<grid, 256>>>(codes, x, reinterpret_cast<int4*>(fast));
  finish();
  return verdict(same(slow, fast, outputs));
}
