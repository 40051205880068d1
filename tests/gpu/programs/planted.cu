// Three healthy kernels, each of which takes a flaw by argument: planted [stride | conflict | instructions].

#include <cstdio>
#include <string>

__global__ void gather(const float* in, float* out, unsigned stride, unsigned mask) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride & mask];  // the stride's line
}

__global__ void flip_tiles(const float* in, float* out, int pitch) {
  __shared__ float tile[32 * 33];
  const unsigned first = blockIdx.x * 1024 + threadIdx.x;
#pragma unroll
  for (int y = 0; y < 32; y += 8) tile[(y + threadIdx.y) * pitch + threadIdx.x] = in[first + (y + threadIdx.y) * 32];
  __syncthreads();
#pragma unroll
  for (int y = 0; y < 32; y += 8) {
    const float value = tile[threadIdx.x * pitch + y + threadIdx.y];  // the conflict's line
    out[first + (y + threadIdx.y) * 32] = value;
  }
}

__global__ void iterate(float* out, float factor, int rounds) {
  float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
  for (int i = 0; i < rounds; ++i) {
    a = fmaf(a, factor, factor);
    b = fmaf(b, factor, factor);
    c = fmaf(c, factor, factor);
    d = fmaf(d, factor, factor);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = a + b + c + d;
}

int main(int argc, char** argv) {
  const std::string flaw = argc > 1 ? argv[1] : "";
  constexpr unsigned count = 1U << 25U;
  float* in = nullptr;
  float* out = nullptr;
  if (cudaMalloc(&in, count * sizeof(float)) != cudaSuccess || cudaMalloc(&out, count * sizeof(float)) != cudaSuccess)
    return 1;
  cudaMemset(in, 1, count * sizeof(float));
  gather<<<count / 256, 256>>>(in, out, flaw == "stride" ? 9 : 1, count - 1);
  flip_tiles<<<count / 1024, dim3(32, 8)>>>(in, out, flaw == "conflict" ? 32 : 33);
  iterate<<<8448, 256>>>(out, 0.5F, flaw == "instructions" ? 600 : 500);
  float first = 0;
  if (cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%g\n", first);
}
