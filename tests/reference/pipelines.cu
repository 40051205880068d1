// A warp-specialised GEMM, and versions of it with one flaw each.
#include <cassert>
#include <cstdint>

#include <cuda_bf16.h>

#include "twins.cuh"

// Both operands are stored as tiles of 128 x 64, in the order in which shared memory wants them.
constexpr int tile_bytes = 128 * 64 * 2, depth_tiles = 128, row_tiles = 33, column_tiles = 32;

__device__ __forceinline__ void await(unsigned barrier, unsigned phase) {
  asm volatile(
      "{ .reg .pred done, more; .reg .u32 tries; mov.u32 tries, 0;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@done bra.uni over; add.u32 tries, tries, 1; setp.lt.u32 more, tries, 1000000; @more bra.uni again; trap;\n"
      "over: }" ::"r"(barrier), "r"(phase) : "memory");
}

__device__ __forceinline__ void fetch_tile(unsigned to, const char* from, unsigned barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to), "l"(from), "r"(tile_bytes), "r"(barrier) : "memory");
}

__device__ __forceinline__ uint64_t describe(unsigned address) { return (address & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; }

#define EIGHT(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define MULTIPLY(d, a, b, add)                                                                                                       \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 "                       \
               "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30," \
               "%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,"    \
               "%59,%60,%61,%62,%63}, %64, %65, p, 1, 1, 0, 0; }"                                                                    \
               : EIGHT(d, 0), EIGHT(d, 8), EIGHT(d, 16), EIGHT(d, 24), EIGHT(d, 32), EIGHT(d, 40), EIGHT(d, 48), EIGHT(d, 56)        \
               : "l"(describe(a)), "l"(describe(b)), "r"(int(add)))

// With one stage there is no loading warp: the warps that multiply start each copy, and wait for it.
// `checked` adds an assert that never fires. The call in it makes ptxas wait after every wgmma.
// `in_flight` groups of wgmma are still running when an iteration ends. With 0, a pipeline drains four times in each, so that L2 is not the limit.
template <int stages, int in_flight = 1, bool checked = false> __device__ __forceinline__ void product(const char* a, const char* b, float* c, int depth, int capacity) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL  // nvcc also makes a pass for plain sm_90.
  extern __shared__ char pool[];
  __shared__ uint64_t barriers[2 * stages];
  const unsigned tiles = (unsigned(__cvta_generic_to_shared(pool)) + 1023) & ~1023u;
  const unsigned full = __cvta_generic_to_shared(barriers), empty = full + 8 * stages;
  const int row = blockIdx.z * gridDim.x + blockIdx.x, column = blockIdx.y;
  if (threadIdx.x == 0) {
    for (int s = 0; s < stages; ++s) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full + 8 * s) : "memory");
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 128;" ::"r"(empty + 8 * s) : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();
  const auto fill_stage = [&](int k) {
    const unsigned s = k % stages, at = tiles + 2 * s * tile_bytes;
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full + 8 * s), "r"(2 * tile_bytes) : "memory");
    fetch_tile(at, a + size_t(row * depth + k) * tile_bytes, full + 8 * s);
    fetch_tile(at + tile_bytes, b + size_t(column * depth + k) * tile_bytes, full + 8 * s);
  };
  if (stages > 1 && __shfl_sync(~0u, threadIdx.x / 128, 0)) {
    if (threadIdx.x == 128)
      for (int k = 0; k < depth; ++k) {
        if (k >= stages) await(empty + 8 * (k % stages), (k / stages - 1) & 1);
        fill_stage(k);
      }
    return;
  }
  float upper[64], lower[64];
#pragma unroll 1
  for (int k = 0; k < depth; ++k) {
    const unsigned s = k % stages, at = tiles + 2 * s * tile_bytes;
    if (stages == 1 && threadIdx.x == 0) fill_stage(k);
    await(full + 8 * s, k / stages & 1);
    if (checked) assert(k < capacity);  // costly
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int step = 0; step < 128; step += 32) {
      if (stages > 1 && in_flight == 0 && step > 0) asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; wgmma.fence.sync.aligned;" ::: "memory");
      MULTIPLY(upper, at + step, at + tile_bytes + step, k + step > 0);
      MULTIPLY(lower, at + tile_bytes / 2 + step, at + tile_bytes + step, k + step > 0);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(in_flight) : "memory");
    if (stages == 1) __syncthreads();
    else if (k >= in_flight) asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty + 8 * ((k - in_flight) % stages)) : "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  float4* out = reinterpret_cast<float4*>(c) + (row * column_tiles + column) * 4096 + threadIdx.x;
#pragma unroll
  for (int i = 0; i < 64; ++i) asm volatile("" : "+f"(upper[i]), "+f"(lower[i])::"memory");
#pragma unroll
  for (int i = 0; i < 64; i += 4) {
    out[i * 64] = make_float4(upper[i], upper[i + 1], upper[i + 2], upper[i + 3]);
    out[i * 64 + 128] = make_float4(lower[i], lower[i + 1], lower[i + 2], lower[i + 3]);
  }
#endif
}

#define PRODUCT(name, ...) \
  __global__ void __launch_bounds__(160) name(const char* a, const char* b, float* c, int depth, int capacity) { product<__VA_ARGS__>(a, b, c, depth, capacity); }
PRODUCT(product_fast, 5)
PRODUCT(product_serialised, 5, 1, true)
PRODUCT(product_draining, 5, 0)
PRODUCT(product_in_turns, 1, 0)
PRODUCT(product_two_stages, 2)
PRODUCT(shallow_one_block, 5)
PRODUCT(shallow_two_blocks, 3)
PRODUCT(one_tile_over, 5)

int main() {
  const size_t strip = size_t(depth_tiles) * 128 * 64, outputs = size_t(row_tiles) * column_tiles * 128 * 128;
  auto a = reinterpret_cast<const char*>(array<__nv_bfloat16>(row_tiles * strip, 3));
  auto b = reinterpret_cast<const char*>(array<__nv_bfloat16>(column_tiles * strip, 3));
  float *expected = array<float>(outputs), *result = array<float>(outputs);
  // Room for five stages lets one block fit on an SM, and room for three lets two.
  const auto run = [&](auto kernel, float* c, int depth, int room = 5, dim3 grid = {11, column_tiles, row_tiles / 11}) {
    const int shared = 2 * room * tile_bytes + 1024;
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    kernel<<<grid, kernel == product_in_turns ? 128 : 160, shared>>>(a, b, c, depth, depth);
    finish();
  };
  bool ok = true;
  run(product_fast, expected, depth_tiles);
  for (auto kernel : {product_serialised, product_draining, product_in_turns, product_two_stages}) {
    CHECK(cudaMemset(result, 0, outputs * sizeof(float)));
    run(kernel, result, depth_tiles);
    ok = ok && same(result, expected, outputs);
  }
  run(shallow_one_block, expected, 12);
  run(shallow_two_blocks, result, 12, 3);
  ok = ok && same(result, expected, outputs);
  run(one_tile_over, result, depth_tiles, 5, {7, 19});  // 133 tiles, for the 132 SMs of an H100 SXM
  return verdict(ok);
}
