// Ways of using CUDA that a profiler can hang, lose or misjudge: defaults MODE [ARGUMENT]. Each prints what it
// computed.

#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#define MUST(call)                                                              \
  if (const cudaError_t error = (call); error != cudaSuccess) {                 \
    std::fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(error)); \
    std::exit(70);                                                              \
  }

struct Picking {
  float* out;
  const float* in;
  unsigned count, stride, mask;
};

__global__ void add_one(int* cell) { *cell += 1; }

__device__ int* tally;
__global__ void add_through_global(int* copy) { *copy = *tally += 1; }

__global__ void ring(volatile int* bell, int index) {
  bell[index] = 1;
  __threadfence_system();
}

__global__ void pick(float* out, const float* in, unsigned count, unsigned stride, unsigned mask) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    out[i] = in[i * stride & mask];
}

__global__ void pick_by_structure(Picking p) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < p.count; i += gridDim.x * blockDim.x)
    p.out[i] = p.in[i * p.stride & p.mask];
}

template <class T = int>
static T* zeros(size_t count = 1) {
  T* memory = nullptr;
  MUST(cudaMalloc(&memory, count * sizeof(T)));
  MUST(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

static void show(const void* cell) {
  int value = 0;
  MUST(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDefault));
  std::printf("count %d\n", value);
  std::fflush(stdout);
}

static void count_to(int launches) {
  int* cell = zeros();
  for (int i = 0; i < launches; ++i) add_one<<<1, 1>>>(cell);
  show(cell);
}

// A grid that is sized by the GPU, a short launch to warm up, and then the real one, twice and on other memory.
static void warm_up(unsigned stride) {
  constexpr unsigned size = 1U << 24U;
  float *in = zeros<float>(size), *out = zeros<float>(size);
  const Picking launches[] = {
      {out, in, size / 4, 1, size - 1}, {out, in, size, stride, size - 1}, {in, out, size, stride, size - 1}};
  for (const Picking& p : launches) {
    pick<<<1056, 256>>>(p.out, p.in, p.count, p.stride, p.mask);
    pick_by_structure<<<1056, 256>>>(p);
  }
  show(out);
}

// A CPU thread takes a job each time that a kernel writes to mapped memory, the last time through a biased pointer.
static void doorbell() {
  volatile int* bell = nullptr;
  MUST(cudaHostAlloc(const_cast<int**>(&bell), 4096, cudaHostAllocMapped));
  *bell = 0;
  std::atomic<bool> over{false};
  int jobs = 0;
  std::thread server([&] {
    while (!over) {
      if (*bell == 0) continue;
      ++jobs;
      *bell = 0;
    }
  });
  for (const int bias : {0, 0, -5000}) {
    ring<<<1, 1>>>(bell - bias, bias);
    MUST(cudaDeviceSynchronize());
    usleep(50000);
  }
  over = true;
  server.join();
  std::printf("jobs %d\n", jobs);
}

// Only a global leads to the pinned cell, and the library is loaded after all of that exists, as in a notebook.
static void late_global_to_pinned(const char* library_path) {
  int *cell = nullptr, *copy = zeros();
  MUST(cudaHostAlloc(&cell, 4096, cudaHostAllocMapped));
  *cell = 0;
  MUST(cudaMemcpyToSymbol(tally, &cell, sizeof cell));
  add_through_global<<<1, 1>>>(copy);
  void* library = dlopen(library_path, RTLD_NOW);
  if (library == nullptr) std::exit(72);
  const auto begin = reinterpret_cast<int (*)(const char* const*)>(dlsym(library, "warpgauge_begin"));
  const auto end = reinterpret_cast<void* (*)()>(dlsym(library, "warpgauge_end"));
  const auto render =
      reinterpret_cast<const char* (*)(void*, const char*, const char* const*)>(dlsym(library, "warpgauge_render"));
  if (begin(nullptr) != 0) std::exit(73);
  add_through_global<<<1, 1>>>(copy);
  std::fputs(render(end(), "json", nullptr), stderr);
  show(cell);
}

int main(int count, char** words) {
  const std::string mode = count > 1 ? words[1] : "";
  const std::string argument = count > 2 ? words[2] : "";
  if (mode == "warm_up") {
    warm_up(std::stoi(argument));
  } else if (mode == "doorbell") {
    doorbell();
  } else if (mode == "late_global_to_pinned") {
    late_global_to_pinned(argument.c_str());
  } else if (mode == "count") {
    count_to(std::stoi(argument));
    if (count > 3) sleep(30);
  } else if (mode == "parent") {  // it waits for a child that uses the GPU too
    count_to(1);
    if (fork() == 0) _exit(execl("/proc/self/exe", words[0], "count", "2", nullptr));
    wait(nullptr);
  } else if (mode == "forked") {  // as a worker of Python's multiprocessing ends
    if (fork() == 0) count_to(100), _exit(0);
    wait(nullptr);
  } else if (mode == "abrupt") {
    count_to(100);
    if (argument != "at_once") sleep(1);
    if (argument == "sigterm") kill(getpid(), SIGTERM), sleep(5);
    _exit(0);
  } else {
    return 64;
  }
}
