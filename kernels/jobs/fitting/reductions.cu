// Sums of an array and of the columns of a matrix.
#include "../job.cuh"

using namespace jobs;

// The sum of an array, as one partial sum for each block.
namespace reduction {

constexpr int kCount = 64 << 20;
constexpr int kThreads = 256;

__global__ void interleaved(const float* in, float* partials) {
  __shared__ float sums[kThreads];
  const unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];  // flaw: one 4-byte load a thread
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) {  // flaw: run-time modulo, and few lanes of each warp work
      sums[t] += sums[t + step];
    }
    __syncthreads();  // flaw: a barrier for each level of the tree
  }
  if (t == 0) partials[blockIdx.x] = sums[0];
}

__global__ void sequential(const float* in, float* partials) {
  __shared__ float sums[kThreads];
  const unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];  // flaw: one 4-byte load a thread
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];  // flaw: a whole shared-memory tree for 256 values
    __syncthreads();                          // flaw: a barrier for each level of the tree
  }
  if (t == 0) partials[blockIdx.x] = sums[0];
}

__global__ void shuffles(const float* in, float* partials) {
  const unsigned i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
  const float pair = in[i] + in[i + blockDim.x];  // flaw: only two 4-byte loads a thread
  const float sum = block_sum(pair);              // flaw: a block reduction for every two values a thread
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

// The count of vectors must be a multiple of 4 * kThreads.
__global__ void __launch_bounds__(kThreads)
    tuned(const float4* __restrict__ in, float* __restrict__ partials, int vectors) {
  float sum = 0.0f;
  for (int i = blockIdx.x * 4 * kThreads + threadIdx.x; i < vectors; i += gridDim.x * 4 * kThreads) {
    const float4 a = in[i], b = in[i + kThreads], c = in[i + 2 * kThreads], d = in[i + 3 * kThreads];
    sum += sum_of(add(add(a, b), add(c, d)));
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

Outcome run() {
  constexpr int kBlocks = kCount / kThreads;
  const Buffer<float> in(kCount, 0, 1);
  Versions<float> versions(kBlocks);
  versions.run("interleaved", [&](auto& out) { interleaved<<<kBlocks, kThreads>>>(in.get(), out.get()); });
  versions.run("sequential", [&](auto& out) { sequential<<<kBlocks, kThreads>>>(in.get(), out.get()); });
  versions.run("shuffles", [&](auto& out) { shuffles<<<kBlocks / 2, kThreads>>>(in.get(), out.get()); });
  versions.run("tuned", [&](auto& out) { tuned<<<4096, kThreads>>>(in.as<float4>(), out.get(), kCount / 4); });
  return versions.compare_totals(1e-6);
}
const Registration registration("reduction", run);

}  // namespace reduction

// The sum of each column of a row-major matrix, as in the gradient of a bias.
namespace column_sums {

constexpr int kRows = 16384;
constexpr int kColumns = 4096;
constexpr int kRowsPerBlock = 128;

__global__ void thread_per_column(const float* in, float* sums, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;  // flaw: too few threads to fill the GPU
  float sum = 0.0f;
  for (int row = 0; row < rows; ++row) {
    sum += in[row * columns + column];  // flaw: one thread walks a whole column
  }
  sums[column] = sum;
}

__global__ void block_per_column(const float* in, float* sums, int rows, int columns) {
  float sum = 0.0f;
  for (int row = threadIdx.x; row < rows; row += blockDim.x) {
    sum += in[row * columns + blockIdx.x];  // flaw: the lanes of a warp read different rows
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// A block of 32 x 8 threads adds 128 columns of kRowsPerBlock rows to the cleared output.
__global__ void __launch_bounds__(256, 4) tuned(const float4* __restrict__ in, float* __restrict__ sums, int pitch) {
  __shared__ __align__(16) float of_warp[8][128];
  in += (blockIdx.y * kRowsPerBlock + threadIdx.y) * pitch + blockIdx.x * 32 + threadIdx.x;
  float4 sum = {};
#pragma unroll
  for (int row = 0; row < kRowsPerBlock; row += 8) sum = add(sum, in[row * pitch]);
  reinterpret_cast<float4*>(of_warp[threadIdx.y])[threadIdx.x] = sum;
  __syncthreads();
  const int column = threadIdx.y * 32 + threadIdx.x;
  if (column >= 128) return;
  float total = 0.0f;
#pragma unroll
  for (int warp = 0; warp < 8; ++warp) total += of_warp[warp][column];
  atomicAdd(&sums[blockIdx.x * 128 + column], total);
}

Outcome run() {
  const Buffer<float> in(kRows * kColumns, 0, 1);
  Versions<float> versions(kColumns);
  versions.run("thread_per_column",
               [&](auto& out) { thread_per_column<<<kColumns / 256, 256>>>(in.get(), out.get(), kRows, kColumns); });
  versions.run("block_per_column",
               [&](auto& out) { block_per_column<<<kColumns, 256>>>(in.get(), out.get(), kRows, kColumns); });
  versions.run("tuned", [&](auto& out) {
    tuned<<<dim3(kColumns / 128, kRows / kRowsPerBlock), dim3(32, 8)>>>(in.as<float4>(), out.get(), kColumns / 4);
  });
  return versions.compare({0.0f, 1e-4f});
}
const Registration registration("column_sums", run);

}  // namespace column_sums
