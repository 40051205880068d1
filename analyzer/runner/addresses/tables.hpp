#pragma once

// The tables in device memory that hooks.cu fills, and that the runner reads.

#include <cstdint>

namespace warpgauge::tables {

// The types of CUDA's atomics.
using Count = unsigned long long;
using Word = unsigned;

inline constexpr Word warp_size = 32, sector_bytes = 32, instruction_bytes = 16;

// An instruction has an entry for each of these. The first three are the values of `Space`.
enum Channel : Word { global, shared, local, visit, channels };

// With `idle_lanes` and `excess`, a full and well-formed request takes only two atomics.
struct Sums {
  Count requests, idle_lanes, ideal, excess;
};

inline constexpr Word samples_of_a_kind = 8;

struct Site {
  Word width, flags;
  Word lowest_inverted, highest;  // addresses in shared memory; the inversion lets the table start as zeros
  Word samples[2 *
               samples_of_a_kind];  // NOLINT(*-c-arrays): indices into the pool plus one; those with excess come last
  Word is_cached_copy;              // the runner sets it
};
inline constexpr Word reads = 1, writes = 2, prefetches = 8;  // the Compute Sanitizer API's flags

struct Sample {
  Count lanes;
  Count addresses[warp_size];  // NOLINT(*-c-arrays)
};

// Global memory whose sectors have a bit in the bitmaps.
struct Range {
  Count base, size, first_bit;
};

struct BlockTime {
  Count start, end, sm;
};

struct Probe {
  Count code;         // the address of the kernel's first instruction
  Word instructions;  // of the kernel
  Word copies;        // of `sums`, so that SMs seldom add to the same one
  Sums* sums;         // [copies][instructions][channels]
  Site* sites;        // [instructions][channels]
  Sample* pool;
  Range* ranges;  // sorted
  Word *read, *written;
  BlockTime* blocks;
  Word pool_size, range_count;
  Word* pool_used;
  Word* calls_elsewhere;  // becomes 1 if another function than the kernel accesses memory
};

}  // namespace warpgauge::tables
