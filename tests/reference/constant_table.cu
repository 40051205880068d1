// A look-up table in constant memory, and its twin in global memory.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "constant_table.cu:%d: %s\n", line, cudaGetErrorString(status));
  exit(1);
}

static void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

static int verdict(bool ok) {
  puts(ok ? "result ok" : "result wrong");
  return !ok;
}

// Whole numbers from 0 to range - 1, so that sums are exact in any order.
template <class T> __global__ void scramble(T* data, size_t count, unsigned range) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    unsigned h = unsigned(i) * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    data[i] = T(float((h ^ h >> 13) % range));
  }
}

template <class T> T* array(size_t count, unsigned range = 1) {
  T* data;
  CHECK(cudaMalloc(&data, count * sizeof(T)));
  scramble<<<1024, 256>>>(data, count, range);
  finish();
  return data;
}

template <class T> bool same(const T* a, const T* b, size_t count) {
  std::vector<T> left(count), right(count);
  CHECK(cudaMemcpy(left.data(), a, count * sizeof(T), cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(right.data(), b, count * sizeof(T), cudaMemcpyDeviceToHost));
  return left == right && left != std::vector<T>(count);
}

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
