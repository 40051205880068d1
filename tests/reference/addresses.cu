// One kernel for each access pattern, tiles with and without their advised layouts, and every width of access.
#include <cuda_pipeline.h>

#include "twins.cuh"

constexpr int count = 1 << 20, side = 1024;

struct Particle {
  float x, y, z, mass, charge, age;
};

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void contiguous(const float* in, float* out) { out[own_index()] = in[own_index()]; }
__global__ void strided(const float* in, float* out) { out[own_index()] = in[8 * own_index()]; }
__global__ void misaligned(const float* in, float* out) { out[own_index()] = in[own_index() + 1]; }
__global__ void field(const Particle* particles, float* out) { out[own_index()] = particles[own_index()].mass; }
__global__ void column(const float* matrix, float* out) { out[own_index()] = matrix[own_index() % side * side + own_index() / side]; }
__global__ void broadcast(const float* in, float* out) { out[own_index()] = in[blockIdx.x]; }
__global__ void gather(const float* table,  // the declaration goes on
                       const unsigned* __restrict__ indices, float* out) {
  out[own_index()] = table[indices[own_index()]];
}
__global__ void read_again(const float* in, float* out) { out[own_index()] = in[own_index() % (count / 16)]; }

// A tile of `rows` x `rows` elements is written along its rows and read down its columns.
template <class T, int rows, int padding, int swizzle> __global__ void tile(const T* in, T* out) {
  __shared__ T cells[rows * (rows + padding)];
  const auto at = [](int row, int column) { return row * (rows + padding) + (column ^ row % swizzle); };
  for (int i = threadIdx.x; i < rows * rows; i += blockDim.x) cells[at(i / rows, i % rows)] = in[blockIdx.x * rows * rows + i];
  __syncthreads();
  for (int i = threadIdx.x; i < rows * rows; i += blockDim.x) out[blockIdx.x * rows * rows + i] = cells[at(i % rows, i / rows)];
}

// Rows of 64 bytes come by cp.async, and ldmatrix reads them.
template <int padded_row, int swizzle> __global__ void matrices(const uint4* in, uint4* out) {
  __shared__ uint4 cells[320];
  const auto at = [](int i) { return (i ^ i / 8 % swizzle) + i / padded_row; };
  __pipeline_memcpy_async(&cells[at(threadIdx.x)], in + own_index(), 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  uint4 sum{};
  for (int step = 0; step < 16; ++step) {
    const unsigned address = __cvta_generic_to_shared(&cells[at((threadIdx.x + 8 * step) % 64 * 4 + step % 4)]);
    uint4 got;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w) : "r"(address));
    sum = {sum.x + got.x, sum.y + got.y, sum.z + got.z, sum.w + got.w};
  }
  out[own_index()] = sum;
}

// Every fourth warp lies outside the array, as at the edge of a matrix, and its cp.async only writes zeros.
__global__ void zero_filled(const uint4* in, uint4* out) {
  __shared__ uint4 cells[256];
  const unsigned to = __cvta_generic_to_shared(&cells[threadIdx.x]), bytes = threadIdx.x / 32 % 4 == 3 ? 0 : 16;
  asm volatile("{ .reg .pred outside; setp.eq.u32 outside, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, outside; cp.async.wait_all; }" ::"r"(to), "l"(in + own_index()), "r"(bytes) : "memory");
  out[own_index()] = cells[threadIdx.x];
}

// Scattered loads and stores of one width in every space, by all lanes and by some.
template <class T> __global__ void widths(const T* in, const unsigned* indices, T* out) {
  __shared__ T cells[512];
  T own[8];
  const unsigned index = indices[own_index()];
  cells[threadIdx.x] = cells[256 + threadIdx.x] = in[index];
  for (int i = 0; i < 8; ++i) own[i] = in[own_index() / 2 + i];
  __syncthreads();
  out[own_index()] = cells[index % 512];
  out[count + own_index()] = cells[threadIdx.x / 2 * 3];
  if (index % 3 == 0) out[2 * count + own_index()] = own[index % 8];
  __syncthreads();
  if constexpr (sizeof(T) >= 4) {
    const unsigned to = __cvta_generic_to_shared(&cells[2 * threadIdx.x]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2; cp.async.wait_all;" ::"r"(to), "l"(in + own_index()), "n"(sizeof(T)) : "memory");
    out[3 * count + own_index()] = cells[2 * threadIdx.x];
  }
}

// The time of a block grows with its index.
__global__ void uneven_blocks(float* out) {
  float x = threadIdx.x;
  for (int i = 0; i < 200 * (blockIdx.x + 1); ++i) x = x * 0.5f + 1;
  out[own_index()] = x;
}

int main() {
  // All arrays lie in one allocation, as they do under PyTorch's caching allocator.
  float* pool = array<float>(32 * count, 100);
  float *in = pool, *out = pool + 12 * count;
  const unsigned* indices = array<unsigned>(count, count);
  constexpr int blocks = count / 256;
  for (auto kernel : {contiguous, strided, misaligned, column, broadcast, read_again}) kernel<<<blocks, 256>>>(in, out);
  field<<<blocks, 256>>>(reinterpret_cast<Particle*>(in), out);
  gather<<<blocks, 256>>>(in, indices, out);
  for (auto kernel : {tile<float, 32, 0, 1>, tile<float, 32, 1, 1>, tile<float, 32, 0, 32>}) kernel<<<8192, 256>>>(in, out);
  for (auto kernel : {tile<double, 32, 0, 1>, tile<double, 32, 1, 1>}) kernel<<<4096, 256>>>(reinterpret_cast<double*>(in), reinterpret_cast<double*>(out));
  for (auto kernel : {tile<short, 64, 0, 1>, tile<short, 64, 2, 1>}) kernel<<<4096, 256>>>(reinterpret_cast<short*>(in), reinterpret_cast<short*>(out));
  for (auto kernel : {matrices<256, 1>, matrices<8, 1>, matrices<256, 4>, matrices<4, 1>, zero_filled}) kernel<<<blocks, 256>>>(reinterpret_cast<uint4*>(in), reinterpret_cast<uint4*>(out));
  const auto run_widths = [&]<class T>(T) { widths<<<blocks, 256>>>(reinterpret_cast<T*>(in), indices, reinterpret_cast<T*>(out)); };
  run_widths(char()), run_widths(short()), run_widths(float()), run_widths(float2()), run_widths(float4());
  uneven_blocks<<<132, 256>>>(out);
  finish();
  return verdict(true);
}
