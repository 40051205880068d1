// Programs that fail, hang or die, and kernels that kernel replay cannot restore.
#include <sys/resource.h>

#include <csignal>

#include "cells.cuh"

__global__ void trap() { __trap(); }

__global__ void wait_for_flag(const volatile unsigned* flag, unsigned* seen) {
  for (const auto start = now_ns(); *flag == 0 && now_ns() - start < 5'000'000'000;) __nanosleep(1000);
  *seen = *flag;
}

__global__ void step_on_heap(Cell* cells) {
  auto* rounds = static_cast<volatile unsigned*>(malloc(sizeof(unsigned)));
  if (rounds == nullptr) return;
  *rounds = cells[thread_index()].rounds;
  cells[thread_index()] = advanced({*rounds, cells[thread_index()].value});
  free(const_cast<unsigned*>(rounds));
}

namespace {

void step_times(int launches) {
  Cell* cells = new_cells(10);
  for (int i = 0; i < launches; ++i) launch_step(cells);
  print_cells(cells);
}

void trapping() {
  step_times(1);
  trap<<<1, 1>>>();
  std::printf("the trap gave %s\n", cudaDeviceSynchronize() == cudaSuccess ? "no error" : "an error");
  std::exit(1);
}

// Some drivers give a process no new context after a fault, so the outcome is printed.
void trap_and_reset() {
  step_times(1);
  trap<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaDeviceReset();
  const bool recovered = cudaSetDevice(0) == cudaSuccess && cudaFree(nullptr) == cudaSuccess;
  std::printf("recovered: %d\n", recovered);
  if (recovered) step_times(1);
}

// The flag is raised only once the launch call has returned.
void spin() {
  step_times(1);
  unsigned* words = nullptr;
  CHECK(cudaHostAlloc(&words, 2 * sizeof(unsigned), cudaHostAllocMapped));
  words[0] = words[1] = 0;
  wait_for_flag<<<1, 1>>>(&words[0], &words[1]);
  *static_cast<volatile unsigned*>(&words[0]) = 1;
  CHECK(cudaDeviceSynchronize());
  std::printf("flag seen: %u\n", words[1]);
  step_times(1);
}

void crash() {
  step_times(std::atoi(mode_argument));
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::raise(SIGSEGV);
}

void exit_abruptly() {
  step_times(std::atoi(mode_argument));
  std::_Exit(0);
}

// Returns so many milliseconds after its last launch.
void pause_and_return() {
  step_times(3);
  usleep(1000 * std::atoi(mode_argument));
}

void linger() {
  step_times(12);
  sleep(20);
  std::printf("woke up\n");
}

void heap() {
  Cell* cells = new_cells(10);
  step_on_heap<<<blocks, block_size>>>(cells);
  print_cells(cells);
}

void ipc() {
  Cell* cells = new_cells(10);
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, cells));
  char hex[2 * sizeof handle + 1] = {};
  for (size_t i = 0; i < sizeof handle; ++i) std::snprintf(&hex[2 * i], 3, "%02x", handle.reserved[i] & 0xff);
  run_child("ipc_child", hex);
  print_cells(cells);
}

void ipc_child() {
  cudaIpcMemHandle_t handle{};
  for (size_t i = 0; i < sizeof handle; ++i) {
    const char digits[] = {mode_argument[2 * i], mode_argument[2 * i + 1], 0};
    handle.reserved[i] = static_cast<char>(std::strtoul(digits, nullptr, 16));
  }
  void* cells = nullptr;
  CHECK(cudaIpcOpenMemHandle(&cells, handle, cudaIpcMemLazyEnablePeerAccess));
  launch_step(static_cast<Cell*>(cells));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaIpcCloseMemHandle(cells));
}

// The first run leaves the file that the argument names, and later runs then launch another grid.
void changing() {
  const bool first_run = access(mode_argument, F_OK) != 0;
  if (std::FILE* marker = std::fopen(mode_argument, "w")) std::fclose(marker);
  Cell* cells = new_cells(10);
  step<<<first_run ? blocks : blocks / 2, block_size>>>(cells);
  print_cells(cells);
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"trap", trapping},
                   {"trap_and_reset", trap_and_reset},
                   {"spin", spin},
                   {"crash", crash},
                   {"exit", exit_abruptly},
                   {"pause", pause_and_return},
                   {"linger", linger},
                   {"heap", heap},
                   {"ipc", ipc},
                   {"ipc_child", ipc_child},
                   {"changing", changing}});
}
