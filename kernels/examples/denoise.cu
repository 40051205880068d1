// The larger program of docs/capsules.md: it makes and blurs a series of frames.

#include <cstdio>

#include "blur.cuh"

__global__ void develop(float* frame, int pixels, int number) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pixels) frame[i] = static_cast<float>((i * 2654435761U + number) >> 8U) / (1 << 24);
}

int main() {
  constexpr int side = 2048;
  float* frame = nullptr;
  float* blurred = nullptr;
  cudaMalloc(&frame, side * side * sizeof(float));
  cudaMalloc(&blurred, side * side * sizeof(float));
  for (int number = 0; number < 100; ++number) {
    develop<<<side * side / 256, 256>>>(frame, side * side, number);
    blur<<<dim3(side / 256, side), 256>>>(frame, blurred, side, side);
  }
  float corner = 0;
  const cudaError_t error = cudaMemcpy(&corner, blurred, sizeof corner, cudaMemcpyDeviceToHost);
  std::printf("the last frame starts with %g\n", corner);
  return error;
}
