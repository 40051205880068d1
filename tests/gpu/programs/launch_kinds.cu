// One mode for each way of launching a kernel.
#include <cooperative_groups.h>

#include <thread>

#include "cells.cuh"

namespace cg = cooperative_groups;

__global__ void step_cooperative(Cell* cells) {
  const Cell neighbour = cells[(thread_index() + block_size) % cell_count];
  cg::this_grid().sync();
  cells[thread_index()] = advanced(neighbour);
}

// The cluster's size enters the count, so a replay without the attribute shows.
__global__ void step_cluster(Cell* cells) {
  __shared__ Cell staged[block_size];
  const cg::cluster_group cluster = cg::this_cluster();
  staged[threadIdx.x] = cells[thread_index()];
  cluster.sync();
  Cell cell = cluster.map_shared_rank(staged, (cluster.block_rank() + 1) % cluster.num_blocks())[threadIdx.x];
  cluster.sync();
  cell.rounds += cluster.num_blocks();
  cells[thread_index()] = advanced(cell);
}

__global__ void step_printing(Cell* cells) {
  if (thread_index() == 0) printf("the kernel says %u\n", cells[0].rounds);
  cells[thread_index()] = advanced(cells[thread_index()]);
}

// Which thread takes which cell differs from run to run. A head that is not restored leaves no work.
__global__ void step_queue(Cell* cells, unsigned* head, unsigned* takers) {
  for (unsigned ticket = atomicAdd(head, 1); ticket < cell_count; ticket = atomicAdd(head, 1)) {
    cells[ticket] = advanced(cells[ticket]);
    takers[ticket] = thread_index();
  }
}

namespace {

// Like `step`, with a module global that adds the number of earlier launches to the rounds.
constexpr const char* step_ptx = R"(
.version 8.0
.target sm_90
.address_size 64
.global .align 4 .u32 launches[1024];
.visible .entry step_jit(.param .u64 cells) {
  .reg .pred %p;
  .reg .u32 %index, %block, %rounds, %earlier, %left;
  .reg .u64 %cell, %count;
  .reg .f32 %value;
  mov.u32 %index, %tid.x;
  mov.u32 %block, %ctaid.x;
  mad.lo.u32 %index, %block, 128, %index;
  ld.param.u64 %cell, [cells];
  cvta.to.global.u64 %cell, %cell;
  mad.wide.u32 %cell, %index, 8, %cell;
  mov.u64 %count, launches;
  mad.wide.u32 %count, %index, 4, %count;
  ld.global.u32 %rounds, [%cell];
  ld.global.f32 %value, [%cell+4];
  ld.global.u32 %earlier, [%count];
  add.u32 %left, %rounds, %earlier;
  min.u32 %left, %left, 10000;
again:
  .pragma "nounroll";
  fma.rn.f32 %value, %value, 0f3F7FBE77, 0f3F800000;
  sub.u32 %left, %left, 1;
  setp.gt.s32 %p, %left, 0;
  @%p bra again;
  add.u32 %rounds, %rounds, 1;
  add.u32 %earlier, %earlier, 1;
  st.global.u32 [%cell], %rounds;
  st.global.f32 [%cell+4], %value;
  st.global.u32 [%count], %earlier;
  ret;
}
)";

CUfunction step_function() {
  CUfunction function = nullptr;
  CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(step)));
  return function;
}

void plain() { step_twice(20); }

void cooperative() {
  Cell* cells = new_cells(10);
  void* arguments[] = {&cells};
  for (int i = 0; i < 2; ++i) CHECK(cudaLaunchCooperativeKernel(step_cooperative, blocks, block_size, arguments));
  print_cells(cells);
}

void cluster() {
  Cell* cells = new_cells(10);
  for (const unsigned size : {2U, 4U}) {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t config{blocks, block_size, 0, nullptr, &attribute, 1};
    CHECK(cudaLaunchKernelEx(&config, step_cluster, cells));
  }
  print_cells(cells);
}

// By the stream's handle, and by the entry point that `--default-stream per-thread` calls.
void per_thread() {
  Cell* cells = new_cells(10);
  launch_step(cells, cudaStreamPerThread);
  void* address = nullptr;
  CHECK(cuGetProcAddress("cuLaunchKernel", &address, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr));
  const auto launch = reinterpret_cast<decltype(&cuLaunchKernel)>(address);
  void* arguments[] = {&cells};
  CHECK(launch(step_function(), blocks, 1, 1, block_size, 1, 1, 0, nullptr, arguments, nullptr));
  print_cells(cells);
}

void extra() {
  Cell* cells = new_cells(10);
  for (int i = 0; i < 2; ++i) {
    Cell* packed = cells;
    size_t size = sizeof packed;
    void* options[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                       CU_LAUNCH_PARAM_END};
    CHECK(cuLaunchKernel(step_function(), blocks, 1, 1, block_size, 1, 1, 0, nullptr, nullptr, options));
    *static_cast<Cell* volatile*>(&packed) = nullptr;  // a deferred replay must have its own copy
  }
  print_cells(cells);
}

// Each module is unloaded while a launch of it may still wait for its replay.
void jit() {
  for (const unsigned rounds : {10U, 20U}) {
    Cell* cells = new_cells(rounds);
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    CHECK(cuModuleLoadData(&module, step_ptx));
    CHECK(cuModuleGetFunction(&function, module, "step_jit"));
    void* arguments[] = {&cells};
    for (int i = 0; i < 2; ++i)
      CHECK(cuLaunchKernel(function, blocks, 1, 1, block_size, 1, 1, 0, nullptr, arguments, nullptr));
    print_cells(cells);
    CHECK(cuModuleUnload(module));
  }
}

void threads() {
  constexpr unsigned thread_count = 8;
  std::vector<Cell*> cells(thread_count);
  std::vector<std::thread> workers;
  for (unsigned t = 0; t < thread_count; ++t) {
    workers.emplace_back([&cells, t] {
      const cudaStream_t stream = new_stream();
      cells[t] = new_cells(10 * (t + 1));
      for (int i = 0; i < 3; ++i) launch_step(cells[t], stream);
      CHECK(cudaStreamSynchronize(stream));
    });
  }
  for (auto& worker : workers) worker.join();
  for (const Cell* own : cells) print_cells(own);
}

CUcontext new_context() {
  CUcontext context = nullptr;
  CHECK(cuInit(0));
#if CUDA_VERSION >= 13000
  CHECK(cuCtxCreate(&context, nullptr, 0, 0));
#else
  CHECK(cuCtxCreate(&context, 0, 0));
#endif
  return context;
}

template <unsigned rounds, unsigned launches_a_turn>
void contexts() {
  CUcontext context[2] = {};
  Cell* cells[2] = {};
  for (unsigned i = 0; i < 2; ++i) {
    context[i] = new_context();
    cells[i] = new_cells(rounds * (i + 1));
  }
  for (unsigned turn = 0; turn < 4; ++turn) {
    CHECK(cuCtxSetCurrent(context[turn % 2]));
    for (unsigned i = 0; i < launches_a_turn; ++i) launch_step(cells[turn % 2]);
    print_cells(cells[turn % 2]);
  }
  for (CUcontext each : context) CHECK(cuCtxDestroy(each));
}

void reset() {
  step_twice(10);
  CHECK(cudaDeviceReset());
  step_twice(20);
  CHECK(cudaDeviceReset());
}

// Memory that an ended context had is overwritten, so that a stale use of it shows.
void step_after_scribbling(unsigned rounds) {
  constexpr size_t size = 2 << 20;
  for (int i = 0; i < 32; ++i) {
    void* memory = nullptr;
    CHECK(cudaMalloc(&memory, size));
    CHECK(cudaMemset(memory, 0xff, size));
  }
  Cell* cells = new_cells(rounds);
  launch_step(cells);
  print_cells(cells);
}

// Contexts end in each position: the oldest, one that never launched, the newest, and the only one.
void context_ends() {
  CUcontext oldest = new_context();
  step_after_scribbling(10);
  CUcontext unused = new_context();
  CUcontext second = new_context();
  step_after_scribbling(20);
  CHECK(cuCtxDestroy(oldest));
  step_after_scribbling(30);
  CHECK(cuCtxDestroy(unused));
  step_after_scribbling(40);
  CUcontext newest = new_context();
  step_after_scribbling(50);
  CHECK(cuCtxDestroy(newest));
  CHECK(cuCtxSetCurrent(second));
  step_after_scribbling(60);
  CHECK(cuCtxDestroy(second));
  CHECK(cuCtxSetCurrent(nullptr));
  for (unsigned rounds = 70; rounds < 100; rounds += 10) {
    if (rounds > 70) CHECK(cudaDeviceReset());
    CHECK(cudaSetDevice(0));
    step_after_scribbling(rounds);
  }
}

// The parent waits for a child that needs the counters too.
void child() {
  step_twice(10);
  run_child("plain");
  step_twice(30);
}

void printing() {
  Cell* cells = new_cells(10);
  for (int i = 0; i < 2; ++i) {
    step_printing<<<blocks, block_size>>>(cells);
    print_cells(cells);
  }
}

void queue() {
  Cell* cells = new_cells(10);
  const std::vector<unsigned> zeros(cell_count);
  unsigned* takers = on_device(zeros.data(), cell_count);
  unsigned* head = on_device(zeros.data());
  for (int i = 0; i < 2; ++i) {
    CHECK(cudaMemset(head, 0, sizeof *head));
    step_queue<<<blocks, 32>>>(cells, head, takers);
  }
  print_cells(cells);
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"plain", plain},
                   {"cooperative", cooperative},
                   {"cluster", cluster},
                   {"per_thread", per_thread},
                   {"extra", extra},
                   {"jit", jit},
                   {"threads", threads},
                   {"contexts", contexts<10, 1>},
                   {"contexts_in_pairs", contexts<4000, 2>},
                   {"reset", reset},
                   {"context_ends", context_ends},
                   {"child", child},
                   {"printf", printing},
                   {"queue", queue}});
}
