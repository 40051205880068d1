#pragma once

// A thin face on the driver, for programs that run on the stand-in and on a GPU alike. Any failure ends them.

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

extern "C" const char stand_in_kernels[];

#define MUST(call)                                              \
  if (const CUresult result = (call); result != CUDA_SUCCESS) { \
    std::printf("%s failed with %d\n", #call, result);          \
    std::exit(1);                                               \
  }

using Word = unsigned long long;

inline CUdeviceptr make_cell(Word value) {
  CUdeviceptr cell = 0;
  MUST(cuMemAlloc(&cell, sizeof value));
  MUST(cuMemcpyHtoD(cell, &value, sizeof value));
  return cell;
}

inline Word read_cell(CUdeviceptr cell) {
  Word value = 0;
  MUST(cuMemcpyDtoH(&value, cell, sizeof value));
  return value;
}

inline CUdeviceptr make_pinned_cell(Word value) {
  void* cell = nullptr;
  MUST(cuMemAllocHost(&cell, sizeof value));
  *static_cast<Word*>(cell) = value;
  return reinterpret_cast<CUdeviceptr>(cell);
}

inline void launch(CUfunction kernel, CUdeviceptr cell, unsigned threads = 1, CUstream stream = nullptr) {
  void* argument = &cell;
  MUST(cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, &argument, nullptr));
}

// The primary context, made current, with the kernels loaded.
struct Gpu {
  Gpu() {
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxPushCurrent(context));
    MUST(cuModuleLoadData(&module, stand_in_kernels));
    MUST(cuModuleGetFunction(&increment, module, "increment"));
    MUST(cuModuleGetFunction(&count_call, module, "count_call"));
  }

  [[nodiscard]] CUfunction kernel(const char* name) const {
    CUfunction found = nullptr;
    MUST(cuModuleGetFunction(&found, module, name));
    return found;
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction increment = nullptr, count_call = nullptr;
};

inline CUgraphExec two_increments(const Gpu& gpu, CUdeviceptr cell) {
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  for (int i = 0; i < 2; ++i) launch(gpu.increment, cell, 1, stream);
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  return executable;
}
