// What the test programs share. Each thread owns a cell that says how many FFMAs to execute, and adds one to that
// number. A launch therefore counts `cell_count * rounds` FFMAs only if every replay starts from the right memory.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

#define CHECK(call) check(static_cast<int>(call), #call)

inline void check(int status, const char* call) {
  if (status == 0) return;
  std::fprintf(stderr, "%s returned %d\n", call, status);
  std::exit(1);
}

struct Cell {
  unsigned rounds;
  float value;
};

constexpr unsigned blocks = 8;
constexpr unsigned block_size = 128;
constexpr unsigned cell_count = blocks * block_size;
constexpr size_t cell_bytes = cell_count * sizeof(Cell);
constexpr unsigned most_rounds = 10000;  // so that a kernel ends even on garbage

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ inline Cell advanced(Cell cell) {
  const unsigned rounds = cell.rounds < most_rounds ? cell.rounds : most_rounds;
#pragma unroll 1
  for (unsigned i = 0; i < rounds; ++i) cell.value = fmaf(cell.value, 0.999f, 1.0f);
  ++cell.rounds;
  return cell;
}

__global__ void step(Cell* cells) { cells[thread_index()] = advanced(cells[thread_index()]); }

inline void launch_step(Cell* cells, cudaStream_t stream = nullptr) {
  step<<<blocks, block_size, 0, stream>>>(cells);
  CHECK(cudaGetLastError());
}

inline std::vector<Cell> initial_cells(unsigned rounds) {
  std::vector<Cell> cells(cell_count);
  for (unsigned i = 0; i < cell_count; ++i) cells[i] = {rounds, static_cast<float>(i)};
  return cells;
}

// Copies may return before they land, and non-blocking streams would not wait for them.
template <class T>
T* upload(T* to, const T* from, size_t count) {
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
  CHECK(cudaDeviceSynchronize());
  return to;
}

template <class T>
T* on_device(const T* values, size_t count = 1) {
  T* copy = nullptr;
  CHECK(cudaMalloc(&copy, count * sizeof(T)));
  return upload(copy, values, count);
}

inline Cell* set_cells(Cell* cells, unsigned rounds) { return upload(cells, initial_cells(rounds).data(), cell_count); }
inline Cell* new_cells(unsigned rounds) { return on_device(initial_cells(rounds).data(), cell_count); }

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline void print_cells(const Cell* cells) {
  std::vector<unsigned> words(cell_bytes / sizeof(unsigned));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(words.data(), cells, cell_bytes, cudaMemcpyDefault));
  unsigned long long checksum = 0;
  for (const unsigned word : words) checksum = checksum * 1000003 + word;
  std::printf("rounds %u, checksum %016llx\n", words[0], checksum);
}

inline void step_twice(unsigned rounds) {
  Cell* cells = new_cells(rounds);
  launch_step(cells);
  launch_step(cells);
  print_cells(cells);
}

// Runs this program again in another mode, and waits for it.
inline void run_child(const char* mode, const char* argument = nullptr) {
  const char* arguments[] = {"/proc/self/exe", mode, argument, nullptr};
  pid_t child = 0;
  CHECK(posix_spawn(&child, arguments[0], nullptr, nullptr, const_cast<char**>(arguments), environ));
  int child_status = -1;
  waitpid(child, &child_status, 0);
  CHECK(child_status);
}

inline const char* mode_argument = "";

struct Mode {
  const char* name;
  void (*run)();
};

inline int run_mode(int argc, char** argv, std::initializer_list<Mode> modes) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // some modes die, and some share stdout with a child
  if (argc > 2) mode_argument = argv[2];
  for (const Mode& mode : modes) {
    if (argc < 2 || std::strcmp(argv[1], mode.name) != 0) continue;
    mode.run();
    return 0;
  }
  std::fprintf(stderr, "usage: %s MODE [ARGUMENT]\nmodes:", argv[0]);
  for (const Mode& mode : modes) std::fprintf(stderr, " %s", mode.name);
  std::fprintf(stderr, "\n");
  return 2;
}
