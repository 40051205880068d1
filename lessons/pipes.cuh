#pragma once

// One MUFU instruction. exp2f would add range checks on other pipes.
__device__ inline float power_of_two(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A round is one instruction for the XU pipe and `fmas` for the FMA pipe.
template <int fmas>
__global__ void two_pipes(float* out, float a) {
  float e = threadIdx.x, x = blockIdx.x;
#pragma unroll 16
  for (int round = 0; round < 2048; ++round) {
    e = power_of_two(e);
    for (int i = 0; i < fmas; ++i) x = x * a + 1;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = e + x;
}

// A round is 1 XU, 10 FMA and 5 ALU instructions.
__global__ void three_pipes(float* out, float a) {
  float e = threadIdx.x, x = blockIdx.x;
  unsigned bits = threadIdx.x;
#pragma unroll 16
  for (int round = 0; round < 2048; ++round) {
    e = power_of_two(e);
    for (int i = 0; i < 10; ++i) x = x * a + 1;
    for (int i = 0; i < 5; ++i) bits = __funnelshift_l(bits, blockIdx.x, bits);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = e + x + bits;
}

// Each warp waits for a load from its own line of L2, then does `fmas` multiply-adds. `data` holds zeros.
template <int fmas>
__global__ void load_then_work(const int* data, float* out, float a) {
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  const int* line = data + me / 32 * 32;
  int at = 0;
  float x = me;
#pragma unroll 8
  for (int round = 0; round < 1024; ++round) {
    at = __ldcg(line + at);
    for (int i = 0; i < fmas; ++i) x = x * a + __int_as_float(at);
  }
  out[me] = x;
}
