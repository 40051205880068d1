schema: 1
rule: memory-queue-throttle
title: Memory instructions queue up
cause: too many loads
severity: warning
doc: Warps wait for room in the queue in front of L1, because they issue memory instructions faster than it takes them.
caveat: Behind a saturated DRAM, L2 or shared memory the queue is full too, and shortening it gains nothing.
sections: [WarpStateStats, MemoryWorkloadAnalysis]
symptom_of: [uncoalesced-global-access, shared-bank-conflicts, local-memory-traffic, register-spills, narrow-accesses,
             atomic-contention, small-grid, partial-warps, warp-divergence, divergent-constant-reads]
thresholds:
  min_share: {value: 0.3, why: Bursts of loads in a healthy kernel fill the queue for less than this.}
  bound: {value: 0.6, why: 'A unit this busy is the limit, and the queue only shows it.'}
  max_conflict_time: {value: 0.3, why: 'With more, bank conflicts are what fills the queue.'}
  min_hit_rate: {value: 0.5, why: 'Loads that mostly hit in L1 read the same data again, which registers could keep.'}
when: >-
  warp.queue_stall > min_share and max(pipe.xu, dram.throughput, l2.throughput) < bound
  and shared.conflict_time < max_conflict_time
harmless:
  - {when: 'max(compute.issue, pipe.tensor, pipe.fp64) > bound', text: The SM is kept busy all the same.}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
  - {when: stall.lg_throttle < min_share, text: 'It is the queue for shared memory or textures, which is full whenever they run at their roof.'}
  - {when: 'or_else(l1.hit_rate, 0) < min_hit_rate', text: 'The data is not read twice, so there are few loads to save.'}
  - {when: 'global.sectors_per_request > 6 or global.sectors_per_request < 1.5', text: 'The accesses are already wide, or shared by the warp.'}
message: Warps spend {warp.queue_stall} of their time waiting for room in a memory queue.
advice: Use fewer memory instructions. Let each loaded value serve several items of a thread, or load 16 bytes at once.
advice_for:
  triton: >-
    Load a value once for several outputs, and keep sizes and strides divisible by 16 so that loads are 16 bytes wide.
experiment: no-operand-loads
estimate: 1 / remaining.with_fewer_loads
model: Removes three of every four memory instructions. L1's remaining work, the other instructions, L2 or DRAM then set the duration.
location: {stalls: [lg_throttle, mio_throttle, tex_throttle], families: [global, shared]}
examples:
  - given: {warp.queue_stall: 0.6, stall.lg_throttle: 0, pipe.xu: 0, dram.throughput: 0, l2.throughput: 0, shared.conflict_time: 0}
    expect: fires
    severity: info
  - given: {warp.queue_stall: 0.6, stall.lg_throttle: 0.6, pipe.xu: 0, dram.throughput: 0.05, l2.throughput: 0.05,
            shared.conflict_time: 0, l1.hit_rate: 0.99}
    expect: fires
    severity: warning
  - {given: {warp.queue_stall: 0.6, pipe.xu: 0, dram.throughput: 0.85, l2.throughput: 0.8}, expect: clear}
  - {given: {warp.queue_stall: 0.69, pipe.xu: 0.96, dram.throughput: 0, l2.throughput: 0}, expect: clear}
