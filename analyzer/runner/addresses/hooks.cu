// The functions that the Compute Sanitizer API calls before each memory instruction, and at a block's start and end. A
// warp arrives with the lanes that execute the instruction. docs/addresses.md gives the rules for sectors and
// wavefronts. Such functions may not use `redux`.

#include "runner/addresses/tables.hpp"

namespace {

using namespace warpgauge::tables;

__device__ Word lane() {
  Word id;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ Word sm() {
  Word id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

__device__ Count now() {
  Count time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ bool leads(Word lanes) { return lane() == __ffs(lanes) - 1; }
__device__ bool is_in(Word lanes) { return (lanes >> lane() & 1) != 0; }
__device__ Word units_for(Word lanes, Word width, Word unit) { return (__popc(lanes) * width + unit - 1) / unit; }

// Sectors or wavefronts.
struct Cost {
  Word actual, ideal;
};

// Keeps the request's addresses if its slot is still free. The address chooses the slot, so the samples differ.
__device__ __forceinline__ void sample(const Probe& probe, Site& site, Word lanes, Count address, bool has_excess) {
  Word index = 0;
  if (leads(lanes)) {
    const Word hash = static_cast<Word>((address + lanes) * 0x9E3779B97F4A7C15 >> 40);
    Word& slot = site.samples[hash % samples_of_a_kind + (has_excess ? samples_of_a_kind : 0)];
    if (slot == 0 && atomicCAS(&slot, 0, ~0U) == 0) slot = index = atomicAdd(probe.pool_used, 1) + 1;
  }
  index = __shfl_sync(lanes, index, __ffs(lanes) - 1);
  if (index == 0 || index > probe.pool_size) return;
  probe.pool[index - 1].lanes = lanes;
  probe.pool[index - 1].addresses[lane()] = address;
}

// Null for an instruction of another function.
__device__ __forceinline__ Site* site_of(const Probe& probe, Count pc, Channel channel) {
  const Count index = (pc - probe.code) / instruction_bytes;
  if (index < probe.instructions) return probe.sites + index * channels + channel;
  if (*probe.calls_elsewhere == 0) *probe.calls_elsewhere = 1;
  return nullptr;
}

__device__ __forceinline__ void add(const Probe& probe, const Site& site, Word lanes, Cost cost) {
  if (!leads(lanes)) return;
  Sums& sums = probe.sums[Count{sm() % probe.copies} * probe.instructions * channels + (&site - probe.sites)];
  atomicAdd(&sums.requests, 1);
  if (lanes != ~0U) atomicAdd(&sums.idle_lanes, warp_size - __popc(lanes));
  if (cost.actual > 0) atomicAdd(&sums.ideal, min(cost.ideal, cost.actual));
  if (cost.actual > cost.ideal) atomicAdd(&sums.excess, cost.actual - cost.ideal);
}

__device__ __forceinline__ void record(const Probe& probe, Count pc, Channel channel, Word lanes, Count address,
                                       Word width, Word flags, Cost cost) {
  Site* site = site_of(probe, pc, channel);
  if (site == nullptr) return;
  if (site->width == 0) site->width = width, site->flags = flags;
  if (const auto offset = static_cast<Word>(address); channel == shared) {
    if (~offset > site->lowest_inverted) atomicMax(&site->lowest_inverted, ~offset);
    if (offset > site->highest) atomicMax(&site->highest, offset);
  }
  add(probe, *site, lanes, cost);
  sample(probe, *site, lanes, address, cost.actual > cost.ideal);
}

__device__ __forceinline__ void mark_sector(const Probe& probe, Count address, Word flags) {
  if (probe.range_count == 0) return;
  Word low = 0;
  for (Word high = probe.range_count; high - low > 1;) {
    const Word middle = (low + high) / 2;
    (probe.ranges[middle].base <= address ? low : high) = middle;
  }
  const Range& range = probe.ranges[low];
  if (address - range.base >= range.size) return;
  const Count bit = range.first_bit + (address - range.base) / sector_bytes;
  const Word mask = 1U << bit % 32;
  if ((flags & reads) != 0 && (probe.read[bit / 32] & mask) == 0) atomicOr(probe.read + bit / 32, mask);
  if ((flags & writes) != 0 && (probe.written[bit / 32] & mask) == 0) atomicOr(probe.written + bit / 32, mask);
}

__device__ __forceinline__ void record_global(const Probe& probe, Count pc, Word lanes, Count address, Word width,
                                              Word flags) {
  const bool is_first = leads(__match_any_sync(lanes, address / sector_bytes));
  const Word sectors = __popc(__ballot_sync(lanes, is_first));
  if (is_first) mark_sector(probe, address, flags);
  record(probe, pc, global, lanes, address, width, flags, {sectors, units_for(lanes, width, sector_bytes)});
}

constexpr Word banks = 32, bank_bytes = 4, line_bytes = banks * bank_bytes;
constexpr Word shared_offset = 0xFFFFFF;  // the bits above name a block of the cluster

// Each group of neighbouring lanes takes as many wavefronts as its busiest bank has `counted` lanes.
__device__ __forceinline__ Word wavefronts_of(Word lanes, Word counted, Word address, Word group) {
  const Word in_bank = __popc(__match_any_sync(lanes, address / bank_bytes % banks + lane() / group * banks) & counted);
  Word wavefronts = 0;
  for (Word level = 1, left = lanes; left != 0; left = __ballot_sync(lanes, in_bank >= ++level)) {
    for (Word first = 0; first < warp_size; first += group) wavefronts += (left >> first << (warp_size - group)) != 0;
  }
  return wavefronts;
}

// Lanes of a group that want the same word share it, except in an atomic or a cp.async.
__device__ __forceinline__ Cost shared_cost(Word lanes, Word address, Word width, bool shares, bool may_pair) {
  const Word group = line_bytes / max(width, bank_bytes);
  const Word same = __match_any_sync(lanes, address / bank_bytes);
  const auto first_in = [&](Word size) {
    const Word own_group = (~0U >> (warp_size - size)) << (lane() / size * size);
    return shares ? __ballot_sync(lanes, leads(same & own_group)) : lanes;
  };
  const Word ideal = units_for(lanes, width, line_bytes);
  // A wide load serves groups of twice the size if its lanes want their words in pairs, and those do not conflict.
  const auto pairs_with = [&](Word distance) {
    return __all_sync(lanes, ((same | ~lanes) >> (lane() ^ distance) & 1) != 0);
  };
  if (may_pair && width > bank_bytes && (pairs_with(1) || pairs_with(2))) {
    const Word paired = wavefronts_of(lanes, first_in(2 * group), address, 2 * group);
    const Word groups = group == 8 && (lanes & 0xFFFF) != 0 && lanes >> 16 != 0 ? 2 : 1;
    if (paired == groups) return {paired, ideal};
  }
  return {wavefronts_of(lanes, first_in(group), address, group), ideal};
}

// A 16-byte cp.async that bypasses L1 writes each sector as it comes from L2. Sectors share a wavefront only if they
// come from one line, go to one line, and are moved within it by the same XOR or the same rotation.
__device__ __forceinline__ void record_bypassing_copy(const Probe& probe, Count pc, Word lanes, Word reading,
                                                      Count from, Word to) {
  constexpr Word width = 16;
  if (!is_in(reading)) from = to;
  const Word kept = __ballot_sync(lanes, leads(__match_any_sync(lanes, to)));
  const Word in_sector =
      __match_any_sync(lanes, from / sector_bytes) & __match_any_sync(lanes, to / sector_bytes) & kept;
  const Word sectors = __ballot_sync(lanes, leads(in_sector));
  const Word upper = __ballot_sync(lanes, (from & width) != 0);
  const Word halves = ((in_sector & upper) != 0) | ((in_sector & ~upper) != 0) << 1;
  const Word in_lines =
      __match_any_sync(lanes, from / line_bytes) & __match_any_sync(lanes, to / line_bytes * 4 + halves) & sectors;
  const auto wavefronts_by = [&](Word move) {
    return __popc(__ballot_sync(lanes, leads(__match_any_sync(lanes, move % line_bytes) & in_lines)));
  };
  const Word wavefronts = min(wavefronts_by(from ^ to), wavefronts_by(from - to));
  if (is_in(sectors & reading)) mark_sector(probe, from, reads);
  const Cost read{static_cast<Word>(__popc(sectors & reading)), units_for(kept & reading, width, sector_bytes)};
  if (is_in(reading)) record(probe, pc, global, reading, from, width, reads, read);
  record(probe, pc, shared, lanes, to, width, writes, {wavefronts, units_for(kept, width, line_bytes)});
}

__device__ BlockTime& own_block(const Probe& probe) {
  return probe.blocks[blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)];
}

// The lanes that entered a hook must leave it together, or the warp's next request would be counted in parts. The
// result 0 lets them go on.
__device__ int leave(Word lanes) {
  __syncwarp(lanes);
  return 0;
}

}  // namespace

#define HOOK extern "C" __device__ __noinline__ int

HOOK on_global(const Probe* probe, Count pc, Count address, Word width, Word flags, const void*) {
  const Word lanes = __activemask();
  if ((flags & prefetches) == 0) record_global(*probe, pc, lanes, address, width, flags);
  return leave(lanes);
}

HOOK on_shared(const Probe* probe, Count pc, Count address, Word width, Word flags, const void*) {
  const Word lanes = __activemask();
  const Word offset = address & shared_offset;
  const bool is_atomic = (flags & reads) != 0 && (flags & writes) != 0;
  record(*probe, pc, shared, lanes, offset, width, flags,
         shared_cost(lanes, offset, width, !is_atomic, flags == reads));
  return leave(lanes);
}

// The lanes' stacks are interleaved word by word, so a sector holds the same word of eight lanes.
HOOK on_local(const Probe* probe, Count pc, Count address, Word width, Word flags, const void*) {
  const Word lanes = __activemask();
  const Word key = static_cast<Word>(address) / 4 * 4 + lane() / 8;
  const Word words = (width + 3) / 4;
  const Word sectors = __popc(__ballot_sync(lanes, leads(__match_any_sync(lanes, key))));
  record(*probe, pc, local, lanes, address, width, flags, {words * sectors, words * units_for(lanes, 4, sector_bytes)});
  return leave(lanes);
}

// A lane that only fills its destination with zeros has no source.
HOOK on_async_copy(const Probe* probe, Count pc, Count from, Word to, Word width) {
  const Word lanes = __activemask();
  const Word reading = __ballot_sync(lanes, from != 0);
  const Site* site = site_of(*probe, pc, global);
  to &= shared_offset;
  if (width == 16 && (site == nullptr || site->is_cached_copy == 0)) {
    record_bypassing_copy(*probe, pc, lanes, reading, from, to);
  } else {
    if (is_in(reading)) record_global(*probe, pc, reading, from, width, reads);
    record(*probe, pc, shared, lanes, to, width, writes, shared_cost(lanes, to, width, false, false));
  }
  return leave(lanes);
}

// Eight lanes give the rows of each matrix, and the others' addresses are ignored.
HOOK on_matrix(const Probe* probe, Count pc, Word address, Word width, Word flags, Word matrices, const void*) {
  const Word lanes = __activemask();
  const Word rows = lanes & ~0U >> (warp_size - 8 * matrices);
  address &= shared_offset;
  if (is_in(rows))
    record(*probe, pc, shared, rows, address, width, flags, shared_cost(rows, address, width, true, false));
  return leave(lanes);
}

// A marker is a shuffle; see sass/visits.hpp.
HOOK on_shuffle(const Probe* probe, Count pc) {
  const Word lanes = __activemask();
  if (const Site* site = site_of(*probe, pc, visit)) add(*probe, *site, lanes, {0, 0});
  return leave(lanes);
}

HOOK on_block_start(const Probe* probe, Count) {
  const Word lanes = __activemask();
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) own_block(*probe).start = now(), own_block(*probe).sm = sm();
  return leave(lanes);
}

HOOK on_block_end(const Probe* probe, Count) {
  const Word lanes = __activemask();
  if (leads(lanes)) atomicMax(&own_block(*probe).end, now());
  return leave(lanes);
}
