// One kernel of each kind that a capsule must hold.

#include <cuda.h>

#include <cstdio>

constexpr int count = 1 << 16;
__constant__ float factors[2] = {2, 3};
__constant__ float offset;
__device__ float* target;
__device__ float table[4];

__global__ void scale(float* x, int n) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) x[i] = static_cast<float>(i) * factors[i % 2];
}

__global__ void through_globals(float* own_table) {
  target[threadIdx.x] += offset;
  if (threadIdx.x < 4) own_table[threadIdx.x] = table[threadIdx.x] + 1;
}

__global__ void through_rows(float** rows) { rows[blockIdx.x][threadIdx.x] += 1; }

__global__ void __cluster_dims__(2) in_clusters(float* x) {
  extern __shared__ float tile[];
  tile[20000 + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[1024 + blockIdx.x * 32 + threadIdx.x] = tile[20031 - threadIdx.x];
}

__global__ void racing_sum(const float* x, float* sum) {
  atomicAdd(sum + threadIdx.x, 1 / (1 + x[blockIdx.x * blockDim.x + threadIdx.x]));
}

// The descriptor lies in device memory, and only it leads to the input.
__global__ void by_descriptor(const CUtensorMap* map, float* out) {
  __shared__ alignas(128) float tile[32];
  __shared__ alignas(8) unsigned long long barrier;
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(tile));
  const auto done = static_cast<unsigned>(__cvta_generic_to_shared(&barrier));
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;" ::"r"(done));
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 128;" ::"r"(done));
  asm volatile(
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2}], [%3];" ::"r"(to),
      "l"(map), "r"(64), "r"(done)
      : "memory");
  for (unsigned arrived = 0, tries = 0; arrived == 0 && tries < 100000; ++tries) {
    asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
                 : "=r"(arrived)
                 : "r"(done)
                 : "memory");
  }
  for (int i = 0; i < 32; ++i) out[i] = tile[i];
}

__global__ void on_managed(float* x) { x[threadIdx.x] += 5; }
__global__ void on_pinned(float* x) { x[threadIdx.x] += 5; }

template <class Item>
Item* zeros(std::size_t items) {
  Item* memory = nullptr;
  cudaMalloc(&memory, items * sizeof(Item));
  cudaMemset(memory, 0, items * sizeof(Item));
  return memory;
}

int main() {
  float* x = zeros<float>(count);
  float* y = zeros<float>(count);
  for (int i = 0; i < 2; ++i) scale<<<count / 256, 256>>>(x, count);

  const float half = 0.5F;
  float* own_table = nullptr;
  cudaMemcpyToSymbol(offset, &half, sizeof half);
  cudaMemcpyToSymbol(target, &y, sizeof y);
  cudaGetSymbolAddress(reinterpret_cast<void**>(&own_table), table);
  through_globals<<<1, 32>>>(own_table);

  float* rows[] = {y, zeros<float>(1 << 22)};
  auto** device_rows = zeros<float*>(2);
  cudaMemcpy(device_rows, rows, sizeof rows, cudaMemcpyHostToDevice);
  through_rows<<<2, 32>>>(device_rows);

  cudaFuncSetAttribute(in_clusters, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  in_clusters<<<4, 32, 100000>>>(x);
  racing_sum<<<count / 32, 32>>>(x, y);

  CUtensorMap map;
  const cuuint64_t size = count;
  const cuuint64_t no_strides = 0;
  const cuuint32_t box = 32;
  const cuuint32_t step = 1;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, x, &size, &no_strides, &box, &step,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  auto* device_map = zeros<CUtensorMap>(1);
  cudaMemcpy(device_map, &map, sizeof map, cudaMemcpyHostToDevice);
  by_descriptor<<<1, 1>>>(device_map, y);

  float* managed = nullptr;
  float* pinned = nullptr;
  cudaMallocManaged(&managed, 4096);
  cudaMallocHost(&pinned, 4096);
  managed[0] = pinned[0] = 1;
  on_managed<<<1, 32>>>(managed);
  on_pinned<<<1, 32>>>(pinned);

  float first = 0;
  const cudaError_t error = cudaMemcpy(&first, y + 1, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("%g %g %g\n", first, managed[0], pinned[0]);
  return error;
}
