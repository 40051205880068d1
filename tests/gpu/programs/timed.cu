// Short and long kernels, bound by arithmetic or by memory. `timed 125` gives each 125% of its work, in the same shape.
// `timed 100 long` runs one kernel of several time slices.

#include <cstdio>
#include <cstdlib>

template <int Size>
__global__ void iterate(float* out, float factor, long rounds) {
  float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 4
  for (int i = 0; i < static_cast<int>(rounds); ++i) {
    a = fmaf(a, factor, factor);
    b = fmaf(b, factor, factor);
    c = fmaf(c, factor, factor);
    d = fmaf(d, factor, factor);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = a + b + c + d;
}

template <int Size>
__global__ void copy(const float4* in, float4* out, long count) {
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) out[i] = in[i];
}

template <int Size>
void launch_both(float4* in, float4* out, long percent) {
  iterate<Size><<<1056, 256>>>(&out->x, 0.5F, Size * 32L * percent / 100);
  copy<Size><<<1056, 256>>>(in, out, Size * (1L << 17) * percent / 100);
}

int main(int argc, char** argv) {
  const long percent = argc > 1 ? std::atol(argv[1]) : 100;
  constexpr long bytes = 1L << 30;
  float4* in = nullptr;
  float4* out = nullptr;
  if (percent < 1 || percent > 200) return 2;
  if (cudaMalloc(&in, bytes) != cudaSuccess || cudaMalloc(&out, bytes) != cudaSuccess) return 1;
  cudaMemset(in, 1, bytes);
  if (argc > 2) {
    iterate<4096><<<1056, 256>>>(&out->x, 0.5F, 4096 * 32L * percent / 100);
  } else {
    launch_both<1>(in, out, percent);
    launch_both<4>(in, out, percent);
    launch_both<16>(in, out, percent);
    launch_both<256>(in, out, percent);
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
