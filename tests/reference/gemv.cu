// int4 (group 128, zero 8) x fp16 GEMV for decode. y[N] = W[N,K] x[K].
#include <cuda_fp16.h>
#include <cstdio>
#include <cstdlib>
#include <cstdint>
#include <cmath>
#include <vector>
#include <algorithm>
constexpr int N = 28672, K = 8192, G = 128;
__global__ void gemv0(const uint8_t* W, const half* S, const half* x, half* y, int n, int k) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float acc = 0;
  for (int j = lane; j < k / 2; j += 32) {
    uint8_t b = W[(size_t)row * (k / 2) + j];
    float s = __half2float(S[row * (k / G) + 2 * j / G]);
    acc += ((b & 15) - 8) * s * __half2float(x[2 * j]);
    acc += ((b >> 4) - 8) * s * __half2float(x[2 * j + 1]);
  }
  for (int o = 16; o; o /= 2) acc += __shfl_down_sync(~0u, acc, o);
  if (lane == 0) y[row] = __float2half(acc);
}
// x is loaded two at a time: no gain.
__global__ void gemv1(const uint8_t* W, const half* S, const half* x, half* y, int n, int k) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float acc = 0;
  for (int j = lane; j < k / 2; j += 32) {
    uint8_t b = W[(size_t)row * (k / 2) + j];
    float s = __half2float(S[row * (k / G) + 2 * j / G]);
    float2 v = __half22float2(((const half2*)x)[j]);
    acc += ((b & 15) - 8) * s * v.x;
    acc += ((b >> 4) - 8) * s * v.y;
  }
  for (int o = 16; o; o /= 2) acc += __shfl_down_sync(~0u, acc, o);
  if (lane == 0) y[row] = __float2half(acc);
}
// Four bytes of weights for each load.
__global__ void gemv2(const uint8_t* W, const half* S, const half* x, half* y, int n, int k) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float acc = 0;
  for (int j = lane; j < k / 8; j += 32) {
    uint32_t b = ((const uint32_t*)W)[(size_t)row * (k / 8) + j];
    float s = __half2float(S[row * (k / G) + 8 * j / G]);
    uint4 xv = ((const uint4*)x)[j];
#pragma unroll
    for (int i = 0; i < 8; i++) acc += ((int)(b >> 4 * i & 15) - 8) * s * __half2float(((half*)&xv)[i]);
  }
  for (int o = 16; o; o /= 2) acc += __shfl_down_sync(~0u, acc, o);
  if (lane == 0) y[row] = __float2half(acc);
}
// Dequantises in half2 by bit operations, four rows a warp.
__device__ inline half2 h2(uint32_t v) { return *(half2*)&v; }
__device__ inline half2 magic(uint32_t b, uint32_t m) { uint32_t r; asm("lop3.b32 %0,%1,%2,0x64006400,0xEA;" : "=r"(r) : "r"(b), "r"(m)); return h2(r); }
__global__ void __launch_bounds__(128) gemvx(const uint8_t* W, const half* S, const half* x, half* y, int n, int k) {
  constexpr int R = 4;
  int row = (blockIdx.x * 4 + threadIdx.x / 32) * R, lane = threadIdx.x % 32;
  float acc[R] = {};
  const half2 lo = __float2half2_rn(1032.f), sc = __float2half2_rn(0.0625f), hi = __float2half2_rn(-72.f);
#pragma unroll 2
  for (int j = lane; j < k / 32; j += 32) {
    uint4 w[R]; half s[R]; half2 t[R] = {};
#pragma unroll
    for (int r = 0; r < R; r++) { w[r] = __ldcs((const uint4*)W + (size_t)(row + r) * (k / 32) + j); s[r] = S[(row + r) * (k / G) + j / 4]; }
#pragma unroll
    for (int c = 0; c < 4; c++) {
      uint4 v = ((const uint4*)x)[4 * j + c];
      half2 x0 = h2(__byte_perm(v.x, v.z, 0x5410)), x1 = h2(__byte_perm(v.x, v.z, 0x7632)), x2 = h2(__byte_perm(v.y, v.w, 0x5410)), x3 = h2(__byte_perm(v.y, v.w, 0x7632));
#pragma unroll
      for (int r = 0; r < R; r++) {
        uint32_t b = ((uint32_t*)&w[r])[c];
        t[r] = __hfma2(__hsub2(magic(b, 0x000f000f), lo), x0, t[r]);
        t[r] = __hfma2(__hfma2(magic(b, 0x00f000f0), sc, hi), x1, t[r]);
        t[r] = __hfma2(__hsub2(magic(b >> 8, 0x000f000f), lo), x2, t[r]);
        t[r] = __hfma2(__hfma2(magic(b >> 8, 0x00f000f0), sc, hi), x3, t[r]);
      }
    }
#pragma unroll
    for (int r = 0; r < R; r++) acc[r] += __half2float(__hadd(t[r].x, t[r].y)) * __half2float(s[r]);
  }
#pragma unroll
  for (int r = 0; r < R; r++) { for (int o = 16; o; o /= 2) acc[r] += __shfl_down_sync(~0u, acc[r], o); if (lane == 0) y[row + r] = __float2half(acc[r]); }
}
int main() {
  std::vector<uint8_t> w((size_t)N * K / 2); std::vector<half> s(N * (K / G)), x(K), y(N);
  uint64_t r = 1; for (size_t i = 0; i < w.size() / 4; i++) { r = r * 6364136223846793005ull + 1; ((uint32_t*)w.data())[i] = r >> 32; }
  for (auto& v : s) v = __float2half(0.01f + (rand() % 100) * 1e-4f);
  for (auto& v : x) v = __float2half((rand() % 200 - 100) * 0.01f);
  uint8_t* W; half *S, *X, *Y;
  cudaMalloc(&W, w.size()); cudaMalloc(&S, s.size() * 2); cudaMalloc(&X, K * 2); cudaMalloc(&Y, N * 2);
  cudaMemcpy(W, w.data(), w.size(), cudaMemcpyHostToDevice);
  cudaMemcpy(S, s.data(), s.size() * 2, cudaMemcpyHostToDevice); cudaMemcpy(X, x.data(), K * 2, cudaMemcpyHostToDevice);
  auto test = [&](const char* name, void (*f)(const uint8_t*, const half*, const half*, half*, int, int), int rows, int threads) {
    cudaMemset(Y, 0, N * 2);
    f<<<N / rows, threads>>>(W, S, X, Y, N, K);
    cudaMemcpy(y.data(), Y, N * 2, cudaMemcpyDeviceToHost);
    double err = 0;
    for (int i = 0; i < N; i += 97) { double a = 0;
      for (int j = 0; j < K; j++) a += (((w[(size_t)i * K / 2 + j / 2] >> (j % 2 * 4)) & 15) - 8) * (double)__half2float(s[i * (K / G) + j / G]) * __half2float(x[j]);
      err = std::max(err, fabs(a - __half2float(y[i]))); }
    printf("%s %s\n", name, err < 0.05 ? "ok" : "wrong");
  };
  test("gemv0", gemv0, 8, 256);
  test("gemv1", gemv1, 8, 256);
  test("gemv2", gemv2, 8, 256);
  test("gemvx", gemvx, 16, 128);
}
