// What a program needs to run a slow kernel and its fixed twin on the same inputs, and to compare their results.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, __FILE__, __LINE__)
static void check(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
  exit(1);
}

static void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

static int verdict(bool ok) {
  puts(ok ? "result ok" : "result wrong");
  return !ok;
}

// Whole numbers from 0 to range - 1, so that sums are exact in any order.
template <class T> __global__ void scramble(T* data, size_t count, unsigned range) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    unsigned h = unsigned(i) * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    data[i] = T(float((h ^ h >> 13) % range));
  }
}

template <class T> T* array(size_t count, unsigned range = 1) {
  T* data;
  CHECK(cudaMalloc(&data, count * sizeof(T)));
  scramble<<<1024, 256>>>(data, count, range);
  finish();
  return data;
}

template <class T> bool same(const T* a, const T* b, size_t count) {
  std::vector<T> left(count), right(count);
  CHECK(cudaMemcpy(left.data(), a, count * sizeof(T), cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(right.data(), b, count * sizeof(T), cudaMemcpyDeviceToHost));
  return left == right && left != std::vector<T>(count);
}
