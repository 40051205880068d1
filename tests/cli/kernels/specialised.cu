// The outline of a warp-specialised GEMM for sm_90a, for tests of what its machine code shows. It is never run.
#include <cassert>
#include <cstdint>

constexpr int stages = 4, tile_bytes = 4096;

__device__ __forceinline__ void await(unsigned barrier, unsigned phase) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
          barrier),
      "r"(phase));
}

__device__ __forceinline__ void fetch(unsigned tile, const char* from, unsigned barrier) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(tile_bytes));
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(tile),
               "l"(from), "r"(tile_bytes), "r"(barrier));
}

__device__ __forceinline__ void multiply(float4& sum, std::uint64_t tile) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
               : "l"(tile));
}

// With `by_thread`, the second warpgroup loads. Otherwise an argument decides for the whole block, so there are no
// roles.
template <bool by_thread, bool checked>
__device__ __forceinline__ void gemm(const char* in, float4* out, int depth, int limit) {
  extern __shared__ char pool[];
  const unsigned tiles = __cvta_generic_to_shared(pool);
  const unsigned full = tiles + stages * tile_bytes;
  const unsigned empty = full + 8 * stages;
  if (by_thread ? __shfl_sync(~0U, threadIdx.x / 128, 0) != 0 : limit == 0) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    for (int k = 0; k < depth; ++k) {
      await(empty + 8 * (k % stages), k / stages & 1);
      fetch(tiles + k % stages * tile_bytes, in + k * tile_bytes, full + 8 * (k % stages));
    }
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  float4 sum{};
#pragma unroll 1
  for (int k = 0; k < depth; ++k) {
    await(full + 8 * (k % stages), k / stages & 1);
    if (checked) assert(k < limit);
    asm volatile("wgmma.fence.sync.aligned;");
    for (int step = 0; step < 4; ++step) multiply(sum, (tiles + k % stages * tile_bytes) / 16 + 2 * step);
    asm volatile("wgmma.commit_group.sync.aligned;");
    asm volatile("wgmma.wait_group.sync.aligned 1;");
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty + 8 * ((k + stages - 1) % stages)));
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w));
  out[threadIdx.x] = sum;
}

#define KERNEL(NAME) \
  extern "C" __global__ void __launch_bounds__(256, 1) NAME(const char* in, float4* out, int depth, int limit)
KERNEL(pipelined) { gemm<true, false>(in, out, depth, limit); }
KERNEL(asserting) { gemm<true, true>(in, out, depth, limit); }
KERNEL(undivided) { gemm<false, false>(in, out, depth, limit); }
