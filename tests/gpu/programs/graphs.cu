// One mode for each way of making or changing a CUDA graph.
#include <atomic>
#include <thread>

#include "cells.cuh"

__global__ void step_with_bonus(Cell* cells, const unsigned char* bonus) {
  Cell cell = cells[thread_index()];
  cell.rounds += *bonus;
  cells[thread_index()] = advanced(cell);
}

namespace {

template <class Record>
cudaGraph_t capture(Record record) {
  const cudaStream_t stream = new_stream();
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  record(stream);
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

void launch(cudaGraphExec_t executable, int times = 1) {
  const cudaStream_t stream = new_stream();
  for (int i = 0; i < times; ++i) CHECK(cudaGraphLaunch(executable, stream));
  CHECK(cudaStreamSynchronize(stream));
}

void copy_cells(Cell* to, const Cell* from, cudaStream_t stream) {
  CHECK(cudaMemcpyAsync(to, from, cell_bytes, cudaMemcpyDeviceToDevice, stream));
}

// The graph is destroyed before its executable runs, as PyTorch does.
void captured() {
  Cell* cells = new_cells(10);
  const cudaGraph_t graph = capture([&](cudaStream_t stream) {
    launch_step(cells, stream);
    launch_step(cells, stream);
  });
  const cudaGraphExec_t executable = instantiate(graph);
  CHECK(cudaGraphDestroy(graph));
  launch(executable, 2);
  print_cells(cells);
}

void set_params() {
  Cell* const cells[] = {new_cells(10), new_cells(20), new_cells(30)};
  Cell* argument = cells[0];
  void* arguments[] = {&argument};
  cudaKernelNodeParams params{};
  params.func = reinterpret_cast<void*>(step);
  params.gridDim = blocks;
  params.blockDim = block_size;
  params.kernelParams = arguments;
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  const cudaGraphExec_t executable = instantiate(graph);
  launch(executable);

  argument = cells[1];
  CHECK(cudaGraphExecKernelNodeSetParams(executable, node, &params));
  launch(executable);

  // A change to the graph does not reach an executable that was made before it.
  argument = cells[2];
  CHECK(cudaGraphKernelNodeSetParams(node, &params));
  launch(executable);
  for (const Cell* each : cells) print_cells(each);
}

void update() {
  Cell* first = new_cells(10);
  Cell* second = new_cells(20);
  const cudaGraphExec_t executable = instantiate(capture([&](cudaStream_t stream) { launch_step(first, stream); }));
  launch(executable);
  cudaGraphExecUpdateResultInfo result{};
  CHECK(cudaGraphExecUpdate(executable, capture([&](cudaStream_t stream) { launch_step(second, stream); }), &result));
  launch(executable);
  print_cells(first);
  print_cells(second);
}

// The kernel's inputs exist only between the nodes that come before and after it.
void copies() {
  Cell* cells = new_cells(10);
  Cell* scratch = new_cells(0);
  const unsigned char zeros[4] = {};
  unsigned char* bonus = on_device(zeros, sizeof zeros);
  const cudaGraph_t graph = capture([&](cudaStream_t stream) {
    copy_cells(scratch, cells, stream);
    CHECK(cudaMemsetAsync(bonus, 3, sizeof zeros, stream));
    step_with_bonus<<<blocks, block_size, 0, stream>>>(scratch, bonus);
    copy_cells(cells, scratch, stream);
    CHECK(cudaMemsetAsync(bonus, 0, sizeof zeros, stream));
    CHECK(cudaMemsetAsync(scratch, 0, cell_bytes, stream));
  });
  launch(instantiate(graph), 2);
  print_cells(cells);
  print_cells(scratch);
}

void allocation() {
  Cell* cells = new_cells(10);
  const cudaGraph_t graph = capture([&](cudaStream_t stream) {
    Cell* scratch = nullptr;
    CHECK(cudaMallocAsync(&scratch, cell_bytes, stream));
    copy_cells(scratch, cells, stream);
    launch_step(scratch, stream);
    copy_cells(cells, scratch, stream);
    CHECK(cudaFreeAsync(scratch, stream));
  });
  launch(instantiate(graph), 2);
  print_cells(cells);
}

// CPU threads can see the cells, so the runner must take every kind of node.
void on_managed() {
  Cell* cells = nullptr;
  unsigned char* from_host = nullptr;
  CHECK(cudaMallocManaged(&cells, cell_bytes));
  CHECK(cudaMallocHost(&from_host, 4));
  set_cells(cells, 10);
  *from_host = 3;
  const cudaGraph_t graph = capture([&](cudaStream_t stream) {
    unsigned char* bonus = nullptr;
    CHECK(cudaMallocAsync(&bonus, 4, stream));
    CHECK(cudaMemcpyAsync(bonus, from_host, 4, cudaMemcpyHostToDevice, stream));
    step_with_bonus<<<blocks, block_size, 0, stream>>>(cells, bonus);
    CHECK(cudaMemsetAsync(bonus, 5, 4, stream));
    step_with_bonus<<<blocks, block_size, 0, stream>>>(cells, bonus);
    CHECK(cudaFreeAsync(bonus, stream));
  });
  launch(instantiate(graph));
  print_cells(cells);
}

// Synchronising the device during the other thread's capture would invalidate it.
void capture_elsewhere() {
  Cell* direct = new_cells(10);
  Cell* recorded = new_cells(20);
  const cudaStream_t own_stream = new_stream();
  std::atomic<bool> capturing{false};
  cudaGraph_t graph = nullptr;
  std::thread recorder([&] {
    graph = capture([&](cudaStream_t stream) {
      launch_step(recorded, stream);
      capturing = true;
      usleep(300'000);
      launch_step(recorded, stream);
    });
  });
  while (!capturing) std::this_thread::yield();
  launch_step(direct, own_stream);
  recorder.join();
  launch(instantiate(graph));
  print_cells(direct);
  print_cells(recorded);
}

// This capture cannot end before the launch returns, so waiting for it is no way out.
void capture_here() {
  Cell* direct = new_cells(10);
  Cell* recorded = new_cells(20);
  const cudaStream_t other_stream = new_stream();
  launch(instantiate(capture([&](cudaStream_t stream) {
    launch_step(recorded, stream);
    launch_step(direct, other_stream);
  })));
  print_cells(direct);
  print_cells(recorded);
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"captured", captured},
                   {"set_params", set_params},
                   {"update", update},
                   {"copies", copies},
                   {"allocation", allocation},
                   {"on_managed", on_managed},
                   {"capture_elsewhere", capture_elsewhere},
                   {"capture_here", capture_here}});
}
