// Instructions that the inner loops of quantised products and of attention can do without.

#include <cuda_fp16.h>

#include <cmath>
#include <vector>

#include "bench.cuh"

namespace costly_unpacking {

// A word holds 8 weights of 4 bits, and a load 4 words. All the weights are 256 MiB.
constexpr int outputs = 1 << 22, loads = 4, tokens = 2;
constexpr int rows = 4, threads = outputs / rows;  // a thread's rows share each read of the activations

struct Activations {
  half2 pair[loads][4][4][tokens];  // by load, word and pair of weights
};

// `unpack(word, k)` gives the word's weights k and k + 4, less the zero point and times the scale.
template <class Unpack>
__device__ void multiply(const uint4* weights, const Activations& x, half2* out, Unpack unpack) {
  half2 sum[rows][tokens] = {};
#pragma unroll 1
  for (int load = 0; load < loads; ++load) {
    uint4 packed[rows];
    for (int row = 0; row < rows; ++row) packed[row] = weights[load * outputs + row * threads + thread_index()];
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      for (int row = 0; row < rows; ++row) {
        const unsigned words[] = {packed[row].x, packed[row].y, packed[row].z, packed[row].w};
        for (int k = 0; k < 4; ++k) {
          const half2 weight = unpack(words[word], k);
          for (int t = 0; t < tokens; ++t) sum[row][t] = __hfma2(weight, x.pair[load][word][k][t], sum[row][t]);
        }
      }
    }
  }
  for (int row = 0; row < rows; ++row) {
    const auto [first, second] = sum[row];
    out[row * threads + thread_index()] = __lows2half2(first, second) + __highs2half2(first, second);
  }
}

__global__ void convert_each_weight(const uint4* weights, const __grid_constant__ Activations x, half2* out, int zero,
                                    float scale) {
  multiply(weights, x, out, [=](unsigned word, int k) {
    const auto weight = [=](int n) { return static_cast<float>(static_cast<int>(word >> 4 * n & 15) - zero) * scale; };
    return __floats2half2_rn(weight(k), weight(k + 4));
  });
}

// The half with the bits 0x6400 is 1024, and its last bit is worth 1. With a weight in its low bits it is 1024 +
// weight.
__global__ void build_pairs_from_bits(const uint4* weights, const __grid_constant__ Activations x, half2* out, int zero,
                                      float scale) {
  const half2 offset = __float2half2_rn(1024 + zero), scales = __float2half2_rn(scale);
  multiply(weights, x, out, [=](unsigned word, int k) {
    unsigned bits;  // (a & b) | c in one instruction; the compiler takes two
    asm("lop3.b32 %0, %1, 0x000f000f, 0x64006400, 0xea;" : "=r"(bits) : "r"(word >> 4 * k));
    return (reinterpret_cast<const half2&>(bits) - offset) * scales;
  });
}

// The bench's input will not do: it is too short, and the low bits of its floats are zero.
uint4* make_weights() {
  std::vector<unsigned> words(4 * loads * outputs);
  unsigned state = 1;
  for (unsigned& word : words) word = state = state * 747796405u + 2891336453u;
  uint4* weights = nullptr;
  check(cudaMalloc(&weights, words.size() * sizeof(unsigned)));
  check(cudaMemcpy(weights, words.data(), words.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  return weights;
}

Result run(const Bench& bench) {
  constexpr int zero = 8;
  constexpr float scale = 3.f / 64;  // exact as a half, so both kernels get the same weights
  Activations x;
  int n = 0;
  for (auto& load : x.pair) {
    for (auto& word : load) {
      for (auto& pair : word) {
        for (half2& token : pair) token = __floats2half2_rn(n % 7 / 8.f, n % 11 / 16.f), ++n;
      }
    }
  }
  uint4* weights = make_weights();
  convert_each_weight<<<threads / 256, 256>>>(weights, x, reinterpret_cast<half2*>(bench.flawed), zero, scale);
  build_pairs_from_bits<<<threads / 256, 256>>>(weights, x, reinterpret_cast<half2*>(bench.fixed), zero, scale);
  check(cudaFree(weights));
  return {outputs};
}

}  // namespace costly_unpacking

namespace exp_for_exp2 {

constexpr int items = 1 << 22, steps = 64;

// An exponential takes the XU pipe 8 cycles. With ten multiply-adds after each, the issue slot is the limit instead.
template <class Decay>
__device__ void settle(const float* in, float* out, Decay decay) {
  const float4 x = reinterpret_cast<const float4*>(in)[thread_index()];
  const auto next = [=](float v, float source) {
    v = decay(v);
    for (int k = 0; k < 10; ++k) v = fmaf(v, 0.9f, source);
    return v;
  };
  float4 v = x;
#pragma unroll 8
  for (int step = 0; step < steps; ++step) v = {next(v.x, x.x), next(v.y, x.y), next(v.z, x.z), next(v.w, x.w)};
  reinterpret_cast<float4*>(out)[thread_index()] = v;
}

// The hardware has only 2^x. So __expf multiplies by log2(e), and spends three more instructions on subnormal results.
__global__ void base_e(const float* in, float* out, float scale) {
  settle(in, out, [=](float v) { return __expf(v * scale); });
}

__global__ void base_two(const float* in, float* out, float scale) {
  const float scale_log2e = scale * 1.44269504f;
  settle(in, out, [=](float v) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(v * scale_log2e));
    return power;
  });
}

Result run(const Bench& bench) {
  base_e<<<items / 4 / 256, 256>>>(bench.in, bench.flawed, -0.7f);
  base_two<<<items / 4 / 256, 256>>>(bench.in, bench.fixed, -0.7f);
  return {items, 1e-5f};
}

}  // namespace exp_for_exp2

namespace mask_in_every_iteration {

constexpr int queries = 1 << 20, tile = 32, earlier_keys = 19 * tile;

// A query's highest score. Each warp holds the newest 32 queries of a sequence, and a query sees the keys up to its
// own position: all of every tile but the last, which lies on the diagonal.
struct Query {
  float seed;
  int position;
  float score = 0, highest = -INFINITY;

  __device__ Query(const float* in, int earlier)
      : seed(1.5f + 0.4f * in[thread_index()]), position(earlier + threadIdx.x % tile) {}

  template <bool Masked>
  __device__ void visit_tile(int first) {
#pragma unroll
    for (int k = 0; k < tile; ++k) {
      for (int term = 0; term < 4; ++term) score = fmaf(score, -score, seed);  // stands in for the dot product
      highest = fmaxf(highest, Masked && first + k > position ? -INFINITY : score);
    }
  }
};

__global__ void mask_every_tile(const float* in, float* out, int earlier) {
  Query query(in, earlier);
#pragma unroll 1
  for (int first = 0; first <= earlier; first += tile) query.visit_tile<true>(first);
  out[thread_index()] = query.highest;
}

__global__ void mask_diagonal_tile(const float* in, float* out, int earlier) {
  Query query(in, earlier);
#pragma unroll 1
  for (int first = 0; first < earlier; first += tile) query.visit_tile<false>(first);
  query.visit_tile<true>(earlier);
  out[thread_index()] = query.highest;
}

Result run(const Bench& bench) {
  mask_every_tile<<<queries / 256, 256>>>(bench.in, bench.flawed, earlier_keys);
  mask_diagonal_tile<<<queries / 256, 256>>>(bench.in, bench.fixed, earlier_keys);
  return {queries};
}

}  // namespace mask_in_every_iteration
