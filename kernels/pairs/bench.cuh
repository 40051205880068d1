#pragma once

// What the pairs share. A pair's kernels live in the namespace of its rule, and the flawed one runs first: that is how
// scripts/estimates and the tests find them in a capture.

#include <cstddef>

constexpr int capacity = 1 << 25;  // floats in each buffer: 128 MiB, more than L2 holds

struct Bench {
  const float* in;  // multiples of 1/1024 in [0, 1)
  float* flawed;    // the outputs, which start with different contents
  float* fixed;
  int sms;
};

// How many floats of the two outputs must agree, and how closely: 0 is bit for bit.
struct Result {
  int count;
  float tolerance = 0;
};

// Ends the program if the call failed.
void check(cudaError_t status);

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_count() { return gridDim.x * blockDim.x; }

// Stand-in arithmetic: a chain of dependent multiply-adds that converges.
__device__ inline float relax(float x, int steps) {
  float v = x;
#pragma unroll 64
  for (int i = 0; i < steps; ++i) v = fmaf(v, 0.99f, x);
  return v;
}

// RULE(namespace, "rule id", "the job")
#define WARPGAUGE_PAIRS(RULE)                                                                          \
  RULE(atomic_contention, "atomic-contention", "a sum: one atomic a thread, or one a block")           \
  RULE(barrier_dominated, "barrier-dominated", "a table filled by one warp, or by all")                \
  RULE(costly_fences, "costly-fences", "atomics between fences, or relaxed")                           \
  RULE(costly_math_routines, "costly-math-routines", "a tone curve with powf and sinf, or intrinsics") \
  RULE(costly_unpacking, "costly-unpacking", "4-bit weights converted, or built from bits")            \
  RULE(divergent_constant_reads, "divergent-constant-reads", "a curve in constant or global memory")   \
  RULE(exp_for_exp2, "exp-for-exp2", "a decay with __expf, or with ex2")                               \
  RULE(few_loads_in_flight, "few-loads-in-flight", "a copy loop with 4 bytes in flight, or 16")        \
  RULE(fp64_heavy, "fp64-heavy", "a filter on floats, computed in double or in float")                 \
  RULE(frequent_warp_reductions, "frequent-warp-reductions", "sums across lanes each step, or once")   \
  RULE(idle_tensor_cores, "idle-tensor-cores", "a product of halves by FMA, or by WMMA")               \
  RULE(instruction_cache_misses, "instruction-cache-misses", "a long loop, unrolled fully or a bit")   \
  RULE(integer_division, "integer-division", "a channel found by dividing, or by constants")           \
  RULE(little_work_per_thread, "little-work-per-thread", "one float a thread, or four")                \
  RULE(local_memory_traffic, "local-memory-traffic", "an array with computed or constant indices")     \
  RULE(long_scoreboard_dominated, "long-scoreboard-dominated", "column sums: 1 or 16 loads at once")   \
  RULE(low_issue_rate, "low-issue-rate", "recurrences one after another, or interleaved")              \
  RULE(low_occupancy, "low-occupancy", "a reversal with too much shared memory, or enough")            \
  RULE(low_register_reuse, "low-register-reuse", "a product with 1 result a thread, or 64")            \
  RULE(mask_in_every_iteration, "mask-in-every-iteration", "a causal mask on all tiles, or one")       \
  RULE(memory_queue_throttle, "memory-queue-throttle", "polynomials: a load for 1 item, or for 4")     \
  RULE(narrow_accesses, "narrow-accesses", "inverting an image by 1 or 16 bytes")                      \
  RULE(partial_warps, "partial-warps", "blocks of 16 or 256 threads")                                  \
  RULE(refetched_from_dram, "refetched-from-dram", "three statistics in three passes, or one")         \
  RULE(refetched_from_l2, "refetched-from-l2", "a box filter by rows, or by strips")                   \
  RULE(register_limited_occupancy, "register-limited-occupancy", "a rare path with or without a cap")  \
  RULE(register_spills, "register-spills", "a hot loop with or without a register cap")                \
  RULE(retry_loops, "retry-loops", "sums by compare-and-swap, or by atomicAdd")                        \
  RULE(serial_section, "serial-section", "a block's sum by one thread, or by all")                     \
  RULE(shared_bank_conflicts, "shared-bank-conflicts", "a transpose with a plain or padded tile")      \
  RULE(shared_tree_reduction, "shared-tree-reduction", "a block's sums by trees, or by shuffles")      \
  RULE(short_scoreboard_dominated, "short-scoreboard-dominated", "table walks in turn, or together")   \
  RULE(slow_pipe, "slow-pipe", "a recurrence with double or float constants")                          \
  RULE(sm_imbalance, "sm-imbalance", "items of rising cost, dealt in runs or in turn")                 \
  RULE(small_grid, "small-grid", "16 blocks, or enough for every SM")                                  \
  RULE(tail_effect, "tail-effect", "just over one wave of big blocks, or many small ones")             \
  RULE(uncoalesced_global_access, "uncoalesced-global-access", "a matrix by columns, or by rows")      \
  RULE(unfused_multiply_add, "unfused-multiply-add", "multiply then add, or fused")                    \
  RULE(warp_divergence, "warp-divergence", "four kinds of item mixed in a warp, or sorted")            \
  RULE(wide_index_arithmetic, "wide-index-arithmetic", "a ray with 64-bit or 32-bit indices")

#define WARPGAUGE_DECLARE(name, rule, job) \
  namespace name {                         \
  Result run(const Bench& bench);          \
  }
WARPGAUGE_PAIRS(WARPGAUGE_DECLARE)
#undef WARPGAUGE_DECLARE

// Kernels that look suspicious and are fine. They also come in twos with equal results.
namespace healthy {
Result wide_global(const Bench& bench);
Result wide_shared(const Bench& bench);
Result tiles(const Bench& bench);
Result one_address_and_cold_spill(const Bench& bench);
}  // namespace healthy
