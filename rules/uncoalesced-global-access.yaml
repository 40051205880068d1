schema: 1
rule: uncoalesced-global-access
title: Global accesses touch more sectors than they need
cause: uncoalesced accesses
severity: warning
doc: Compares the sectors that each global access touched with the fewest that could hold the same bytes.
caveat: A gather through an index may have no better order. Excess sectors that hit in a cache cost far less than those that do not.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [staged-operands]
thresholds:
  min_ratio: {value: 1.5, why: 'A misaligned but contiguous access costs 1.25 times the ideal, and its neighbour uses the rest.'}
applies: smsp__sass_sectors_mem_global > 0
when: global.sectors_over_ideal > min_ratio
harmless:
  - {when: 'max(l1.throughput, l2.throughput, dram.throughput) < 0.35', text: 'No part of memory is busy, so the excess sectors cause no waiting.'}
  - when: sol.memory < 0.3 and stall.long_scoreboard + stall.lg_throttle + stall.drain < 0.3
    text: The kernel spends little time on memory, so this costs little.
message: >-
  Global accesses touch {smsp__sass_sectors_mem_global}, {global.sectors_over_ideal} the ideal of {smsp__sass_sectors_mem_global_ideal}.
advice: Make neighbouring threads use neighbouring addresses.
cases:
  - when: probe.named_excess <= 0.5 * source__excess_global_sectors
    text: Let threadIdx.x run along the fastest index, store a structure of arrays, or reorder through a shared-memory tile.
  - when: probe.strided_excess > 0.25 * source__excess_global_sectors
    text: Give the lanes consecutive elements, and let each step by the number of threads. Or let each lane load its whole piece with one wide access.
  - when: probe.field_excess > 0.25 * source__excess_global_sectors
    text: Store each field as an array of its own, or align the structure and load it whole.
  - when: probe.column_excess > 0.25 * source__excess_global_sectors
    text: Let threadIdx.x run along the row. If another array needs the opposite order, transpose through a shared-memory tile.
  - when: probe.short_rows_excess > 0.25 * source__excess_global_sectors
    text: Widen the block or the tile along the row, so that each piece fills whole sectors of 32 bytes.
  - when: probe.misaligned_excess > 0.25 * source__excess_global_sectors
    text: Start each row at a multiple of 32 bytes, as cudaMallocPitch does.
  - when: work.scattered_atomics > 0.5 * source__excess_global_sectors
    text: These are atomics, so gather them in shared memory first, and let each block add its totals once.
  - when: work.scattered_gathers > 0.5 * source__excess_global_sectors
    text: These addresses come from the data, so sort or bucket the indices, or let a warp fetch one whole record.
advice_for:
  triton: >-
    Let the last axis of each BLOCK run along the tensor's contiguous dimension, with a stride that is known to be 1;
    keep sizes and offsets divisible by 16, or declare that with tl.multiple_of.
  library: >-
    The operator's inputs decide its accesses. If a size is no multiple of 16 bytes, pad it; if an input is a transposed or
    strided view, produce it in the order in which it is read; or fuse the operator with torch.compile.
experiment: no-uncoalesced
estimate: 1 / remaining.coalesced
model: L1's work falls to the ideal sectors, which then also share cache lines; the floor or the busiest unit sets the time.
location: {excess: global_sectors}
examples:
  - {given: {smsp__sass_sectors_mem_global: 2359296, source__excess_global_sectors: 1835008, sol.memory: 0.81}, expect: fires, severity: warning}
  - {given: {smsp__sass_sectors_mem_global: 16777216, source__excess_global_sectors: 0}, expect: clear}
  - {given: {smsp__sass_sectors_mem_global: 0}, expect: not_applicable}
  - {given: {global_load.sectors_per_request: 32}, expect: unknown}
