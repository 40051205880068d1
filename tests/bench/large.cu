// One launch that reaches 1 GiB, beside up to 60 GiB that it does not.

#include <algorithm>

__global__ void fill(float* x) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  x[i] = __sinf(i % 100003) + i * 1e-9F;  // hard to compress, as real data is
}

__global__ void twice(const float* x, float* y) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  y[i] = 2 * x[i];
}

int main() {
  constexpr std::size_t count = 1 << 27;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  const std::size_t other_bytes = std::min(free / 5 * 4, std::size_t{60} << 30U);
  float* other = nullptr;
  float* x = nullptr;
  float* y = nullptr;
  cudaMalloc(&other, other_bytes);
  cudaMemset(other, 1, other_bytes);
  cudaMalloc(&x, count * sizeof(float));
  cudaMalloc(&y, count * sizeof(float));
  fill<<<count / 256, 256>>>(x);
  twice<<<count / 256, 256>>>(x, y);
  return cudaDeviceSynchronize();
}
