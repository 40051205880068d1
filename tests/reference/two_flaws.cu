// Kernels in which one flaw could hide another.
#include <cstdio>

constexpr int dimensions = 16, centres = 8;

// Scattered stores, and 64-bit divisions that cost more than those.
__global__ void to_channels_last(const float* in, float* out, long channels, long height, long width) {
  const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
  const long x = i % width, y = i / width % height;
  const long channel = i / (width * height) % channels, image = i / (width * height * channels);
  out[((image * height + y) * width + x) * channels + channel] = in[i] / 255.f;
}

// The exponent makes it a double's pow.
__global__ void nearest_centre(const float* points, const float* centre, int* labels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30f;
  for (int c = 0; c < centres; ++c) {
    float distance = 0;
    for (int k = 0; k < dimensions; ++k) distance += pow(points[i * dimensions + k] - centre[c * dimensions + k], 2.0);
    if (distance < best) best = distance, labels[i] = c;
  }
}

int main() {
  constexpr size_t count = 64 << 20;
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemset(in, 0x40, count * sizeof(float));
  to_channels_last<<<count / 256, 256>>>(in, out, 4, 1024, 1024);
  nearest_centre<<<count / dimensions / 256, 256>>>(out, in, reinterpret_cast<int*>(in + count / 2));
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
