// One mode for each kind of memory that a replay has to restore.
#include <atomic>
#include <cstdint>
#include <thread>

#include "cells.cuh"

__device__ Cell device_cells[cell_count];
__constant__ unsigned constant_rounds;

__global__ void step_device_global() { device_cells[thread_index()] = advanced(device_cells[thread_index()]); }

// The host has no name for `launches`, so only the module's symbol table reveals it.
__global__ void step_static(Cell* cells) {
  static unsigned launches[cell_count];
  cells[thread_index()] = advanced({30 + launches[thread_index()]++, cells[thread_index()].value});
}

__global__ void step_constant(Cell* cells) {
  cells[thread_index()] = advanced({constant_rounds, cells[thread_index()].value});
}

__global__ void step_surface(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x * sizeof(Cell);
  const uint2 bits = surf2Dread<uint2>(surface, x, blockIdx.x);
  const Cell cell = advanced({bits.x, __uint_as_float(bits.y)});
  surf2Dwrite(make_uint2(cell.rounds, __float_as_uint(cell.value)), surface, x, blockIdx.x);
}

__global__ void step_indirect(Cell** const* table) {
  Cell* cells = **table;
  cells[thread_index()] = advanced(cells[thread_index()]);
}

__global__ void step_disguised(std::uintptr_t inverted) {
  Cell* cells = reinterpret_cast<Cell*>(~inverted);
  cells[thread_index()] = advanced(cells[thread_index()]);
}

// The cells' address appears only inside the descriptor.
__global__ void step_tma(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) Cell row[block_size];
  __shared__ unsigned long long barrier;
  const auto row_at = static_cast<unsigned>(__cvta_generic_to_shared(row));
  const auto barrier_at = static_cast<unsigned>(__cvta_generic_to_shared(&barrier));
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier_at) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier_at), "r"(unsigned{sizeof row})
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            row_at),
        "l"(&map), "r"(0), "r"(blockIdx.x), "r"(barrier_at)
        : "memory");
  }
  __syncthreads();
  unsigned arrived = 0;
  for (const auto start = now_ns(); arrived == 0 && now_ns() - start < 2'000'000'000;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(arrived)
                 : "r"(barrier_at)
                 : "memory");
  }
  row[threadIdx.x] = advanced(row[threadIdx.x]);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map), "r"(0),
                 "r"(blockIdx.x), "r"(row_at)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

namespace {

void step_twice(Cell* cells, cudaStream_t stream = nullptr) {
  launch_step(cells, stream);
  launch_step(cells, stream);
  print_cells(cells);
}

void pool() {
  const cudaStream_t stream = new_stream();
  Cell* cells = nullptr;
  CHECK(cudaMallocAsync(&cells, cell_bytes, stream));
  step_twice(set_cells(cells, 10), stream);
  CHECK(cudaFreeAsync(cells, stream));

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t own_pool = nullptr;
  CHECK(cudaMemPoolCreate(&own_pool, &properties));
  CHECK(cudaMallocFromPoolAsync(&cells, cell_bytes, own_pool, stream));
  step_twice(set_cells(cells, 20), stream);
}

// The cells straddle two mappings, and the kernel's argument points into the first only.
void vmm() {
  CHECK(cudaSetDevice(0));
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  size_t page = 0;
  CHECK(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CUdeviceptr base = 0;
  CHECK(cuMemAddressReserve(&base, 4 * page, 0, 0, 0));
  for (size_t i = 0; i < 2; ++i) {
    CUmemGenericAllocationHandle handle = 0;
    CHECK(cuMemCreate(&handle, page, &properties, 0));
    CHECK(cuMemMap(base + i * page, page, 0, handle, 0));
    CHECK(cuMemRelease(handle));
  }
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CHECK(cuMemSetAccess(base, 2 * page, &access, 1));
  step_twice(set_cells(reinterpret_cast<Cell*>(base + page - cell_bytes / 2), 10));
  CHECK(cuMemUnmap(base, page));
  CHECK(cuMemUnmap(base + page, page));
  CHECK(cuMemAddressFree(base, 4 * page));
}

void managed() {
  Cell* cells = nullptr;
  CHECK(cudaMallocManaged(&cells, cell_bytes));
  launch_step(set_cells(cells, 10));
  CHECK(cudaDeviceSynchronize());
  for (unsigned i = 0; i < cell_count; ++i) cells[i].rounds += 5;
  launch_step(cells);
  print_cells(cells);
}

// A restore of the whole allocation would undo some of the CPU's ticks.
void mapped() {
  struct Shared {
    Cell cells[cell_count];
    volatile unsigned ticks;
  };
  Shared* shared = nullptr;
  CHECK(cudaHostAlloc(&shared, sizeof(Shared), cudaHostAllocMapped));
  set_cells(shared->cells, 10);
  shared->ticks = 0;
  std::atomic<bool> stop{false};
  unsigned ticks = 0;
  std::thread ticker([&] {
    for (; !stop; ++ticks) shared->ticks = shared->ticks + 1;
  });
  while (shared->ticks == 0) std::this_thread::yield();
  step_twice(shared->cells);
  stop = true;
  ticker.join();
  std::printf("lost ticks: %u\n", ticks - shared->ticks);
}

void registered() {
  constexpr size_t page = 65536;
  void* memory = std::aligned_alloc(page, page);
  CHECK(cudaHostRegister(memory, page, cudaHostRegisterMapped));
  Cell* cells = nullptr;
  CHECK(cudaHostGetDevicePointer(&cells, memory, 0));
  step_twice(set_cells(cells, 10));
  CHECK(cudaHostUnregister(memory));
}

void globals() {
  CHECK(cudaMemcpyToSymbol(device_cells, initial_cells(10).data(), cell_bytes));
  for (int i = 0; i < 2; ++i) step_device_global<<<blocks, block_size>>>();
  std::vector<Cell> copy(cell_count);
  CHECK(cudaMemcpyFromSymbol(copy.data(), device_cells, cell_bytes));
  print_cells(copy.data());

  Cell* cells = new_cells(0);
  for (int i = 0; i < 2; ++i) step_static<<<blocks, block_size>>>(cells);
  for (const unsigned rounds : {40U, 50U}) {
    CHECK(cudaMemcpyToSymbol(constant_rounds, &rounds, sizeof rounds));
    step_constant<<<blocks, block_size>>>(cells);
  }
  print_cells(cells);
}

void surface() {
  constexpr size_t pitch = block_size * sizeof(Cell);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uint2>();
  cudaArray_t array = nullptr;
  CHECK(cudaMallocArray(&array, &format, block_size, blocks, cudaArraySurfaceLoadStore));
  std::vector<Cell> cells = initial_cells(10);
  CHECK(cudaMemcpy2DToArray(array, 0, 0, cells.data(), pitch, pitch, blocks, cudaMemcpyHostToDevice));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaSurfaceObject_t object = 0;
  CHECK(cudaCreateSurfaceObject(&object, &resource));
  for (int i = 0; i < 2; ++i) step_surface<<<blocks, block_size>>>(object);
  CHECK(cudaMemcpy2DFromArray(cells.data(), pitch, array, 0, 0, pitch, blocks, cudaMemcpyDeviceToHost));
  print_cells(cells.data());
}

void step_through_two_tables(Cell* cells) {
  Cell** inner = on_device(&cells);
  Cell*** outer = on_device(&inner);
  for (int i = 0; i < 2; ++i) step_indirect<<<blocks, block_size>>>(outer);
  print_cells(cells);
}

// Host memory is saved only when it is found, however much room the GPU has.
void pointers() {
  step_through_two_tables(new_cells(10));
  Cell* on_host = nullptr;
  CHECK(cudaHostAlloc(&on_host, cell_bytes, cudaHostAllocMapped));
  step_through_two_tables(set_cells(on_host, 20));
}

void step_through_descriptor(Cell* cells) {
  constexpr cuuint32_t row_words = block_size * sizeof(Cell) / sizeof(unsigned);
  const cuuint64_t size[] = {row_words, blocks};
  const cuuint64_t pitch[] = {block_size * sizeof(Cell)};
  const cuuint32_t box[] = {row_words, 1};
  const cuuint32_t element_strides[] = {1, 1};
  CUtensorMap map{};
  CHECK(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, cells, size, pitch, box, element_strides,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  for (int i = 0; i < 2; ++i) step_tma<<<blocks, block_size>>>(map);
  print_cells(cells);
}

void tma() { step_through_descriptor(new_cells(10)); }

void fill_gpu() {
  constexpr size_t piece = size_t{1} << 30;
  size_t free = 0;
  size_t total = 0;
  CHECK(cudaMemGetInfo(&free, &total));
  for (; free > total / 10 && free > piece; free -= piece) {
    void* memory = nullptr;
    CHECK(cudaMalloc(&memory, piece));
    CHECK(cudaMemset(memory, 1, piece));
  }
}

// With no room to save everything, each way of reaching memory has to be followed.
void full() {
  fill_gpu();
  step_twice(new_cells(10));
  step_through_two_tables(new_cells(20));
  step_through_descriptor(new_cells(30));
}

void full_disguised() {
  fill_gpu();
  Cell* cells = new_cells(10);
  step_disguised<<<blocks, block_size>>>(~reinterpret_cast<std::uintptr_t>(cells));
  print_cells(cells);
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"pool", pool},
                   {"vmm", vmm},
                   {"managed", managed},
                   {"mapped", mapped},
                   {"registered", registered},
                   {"globals", globals},
                   {"surface", surface},
                   {"pointers", pointers},
                   {"tma", tma},
                   {"full", full},
                   {"full_disguised", full_disguised}});
}
