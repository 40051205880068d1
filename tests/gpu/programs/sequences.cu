// Sequences of launches to choose from, to list, and to replay late. A launch's FFMA count tells which one it was.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <thread>

#include "cells.cuh"

__constant__ unsigned bonus;

template <int Variant>
__global__ void other(Cell* cells) {
  cells[thread_index()] = advanced(cells[thread_index()]);
}

__global__ void step_into(const Cell* in, Cell* out) {
  Cell cell = in[thread_index()];
  cell.rounds += bonus + out[thread_index()].rounds;
  out[thread_index()] = advanced(cell);
}

__global__ void dwell(unsigned long long duration_ns) {
  for (const auto start = now_ns(); now_ns() - start < duration_ns;) __nanosleep(1000);
}

namespace {

// step 10, other 20, step 11, other 21, step 12, with the GPU idle in between.
void alternate() {
  Cell* first = new_cells(10);
  Cell* second = new_cells(20);
  for (int i = 0; i < 5; ++i) {
    if (i % 2 == 0) {
      launch_step(first);
    } else {
      other<7><<<blocks, block_size>>>(second);
    }
    usleep(5000);
  }
  print_cells(first);
  print_cells(second);
}

void ranges() {
  Cell* cells = new_cells(10);
  launch_step(cells);  // 10
  nvtxRangePushA("outer");
  launch_step(cells);  // 11
  nvtxRangePushA("inner");
  launch_step(cells);  // 12
  nvtxRangePop();
  std::thread([cells] { launch_step(cells); }).join();  // 13
  nvtxRangePop();
  const nvtxRangeId_t span = nvtxRangeStartA("span");
  launch_step(cells);  // 14
  std::thread([span] { nvtxRangeEnd(span); }).join();
  launch_step(cells);  // 15
  CHECK(cudaProfilerStart());
  launch_step(cells);  // 16
  CHECK(cudaProfilerStop());
  launch_step(cells);  // 17
  print_cells(cells);
}

// Two kernels and a copy, all at once.
void overlap() {
  constexpr size_t bytes = size_t{64} << 20;
  void* host = nullptr;
  void* device = nullptr;
  CHECK(cudaMallocHost(&host, bytes));
  CHECK(cudaMalloc(&device, bytes));
  const cudaStream_t streams[] = {new_stream(), new_stream(), new_stream()};
  for (int i = 0; i < 2; ++i) dwell<<<1, 1, 0, streams[i]>>>(100'000'000);
  CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, streams[2]));
  CHECK(cudaDeviceSynchronize());
  std::printf("done\n");
}

// Everything that a launch read or wrote is overwritten before the next. Launch k does 111 * k rounds.
void overwritten() {
  Cell* in = new_cells(0);
  Cell* out = new_cells(0);
  for (unsigned k = 1; k <= 6; ++k) {
    CHECK(cudaMemcpyToSymbol(bonus, &k, sizeof k));
    step_into<<<blocks, block_size>>>(set_cells(in, 100 * k), set_cells(out, 10 * k));
    print_cells(out);
    CHECK(cudaMemset(in, 0x55, cell_bytes));
    CHECK(cudaMemset(out, 0x66, cell_bytes));
  }
  // Freeing forces the replays, which must then leave memory as it is now.
  CHECK(cudaFree(in));
  print_cells(out);
}

// Each block goes back to the pool, and is handed out again, while its launch may still wait for its replay.
void pool_reuse() {
  const cudaStream_t stream = new_stream();
  Cell* cells = nullptr;
  for (unsigned k = 1; k <= 4; ++k) {
    CHECK(cudaMallocAsync(&cells, cell_bytes, stream));
    launch_step(set_cells(cells, 10 * k), stream);
    print_cells(cells);
    CHECK(cudaFreeAsync(cells, stream));
  }
  CHECK(cudaMallocAsync(&cells, cell_bytes, stream));
  print_cells(set_cells(cells, 99));
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"alternate", alternate},
                   {"ranges", ranges},
                   {"overlap", overlap},
                   {"overwritten", overwritten},
                   {"pool_reuse", pool_reuse}});
}
