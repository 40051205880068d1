// remedies MODE [fixed]: a program that one of triage's remedies makes faster. It prints the time of its range "work".

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

constexpr int floats = 8 << 20, threads = 256, steps = 6;

__device__ float4& own(float4* array) { return array[blockIdx.x * blockDim.x + threadIdx.x]; }
__device__ float4 plus(float4 v, float x) { return make_float4(v.x + x, v.y + x, v.z + x, v.w + x); }
__device__ float4 times(float4 v, float x) { return make_float4(v.x * x, v.y * x, v.z * x, v.w * x); }

__global__ void add_one(float4* in, float4* out) { own(out) = plus(own(in), 1); }
__global__ void halve(float4* in, float4* out) { own(out) = times(own(in), 0.5f); }
__global__ void add_one_and_halve(float4* in, float4* out) { own(out) = times(plus(own(in), 1), 0.5f); }

static float4* zeros(size_t count) {
  float4* array;
  cudaMalloc(&array, count * sizeof(float));
  cudaMemset(array, 0, count * sizeof(float));
  return array;
}

static std::chrono::nanoseconds spent;

template <class Step>
static void timed(Step step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  cudaDeviceSynchronize();
  spent += std::chrono::steady_clock::now() - start;
}

// The host and a kernel take turns on managed memory. Only the kernel's turns are timed.
static void faults(bool fixed) {
  static float4* field;
  if (field == nullptr) cudaMallocManaged(&field, floats * sizeof(float));
  for (int i = 0; i < floats / 4; ++i) field[i].x = 0;
  timed([&] {
    if (fixed) cudaMemPrefetchAsync(field, floats * sizeof(float), cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0);
    add_one<<<floats / 4 / threads, threads>>>(field, field);
  });
}

static void chain(bool fixed) {
  constexpr int count = 8 * floats, blocks = count / 4 / threads;
  static float4 *in = zeros(count), *between = zeros(count), *out = zeros(count);
  timed([&] {
    if (fixed) return add_one_and_halve<<<blocks, threads>>>(in, out);
    add_one<<<blocks, threads>>>(in, between);
    halve<<<blocks, threads>>>(between, out);
  });
}

static void allocates(bool fixed) {
  static float4 *in = zeros(floats), *kept = zeros(floats);
  timed([&] {
    float4* out = kept;
    if (!fixed) cudaMalloc(&out, floats * sizeof(float));
    add_one<<<floats / 4 / threads, threads>>>(in, out);
    if (!fixed) cudaFree(out);
  });
}

// Answers a request every 10 ms, until the file exists or for 30 s at most. At first it launches another kernel.
static int serve(const char* stop_file) {
  float4* state = zeros(floats);
  const auto start = std::chrono::steady_clock::now();
  for (std::chrono::duration<double> up{}; up.count() < 30 && access(stop_file, F_OK) != 0; usleep(10000)) {
    (up.count() < 0.3 ? halve : add_one)<<<floats / 4 / threads, threads>>>(state, state);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    up = std::chrono::steady_clock::now() - start;
  }
  return unlink(stop_file);
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "serves" && argc > 2) return serve(argv[2]);
  const auto step = mode == "faults" ? faults : mode == "chain" ? chain : mode == "allocates" ? allocates : nullptr;
  if (step == nullptr) return 2;
  for (const char* range : {"warm-up", "work"}) {
    spent = {};
    nvtxRangePushA(range);
    for (int i = 0; i < steps; ++i) step(argc > 2);
    nvtxRangePop();
  }
  fprintf(stderr, "the steps took %lld ns\n", static_cast<long long>(spent.count()));
  puts(cudaGetErrorName(cudaGetLastError()));
}
