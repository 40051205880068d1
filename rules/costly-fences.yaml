schema: 1
rule: costly-fences
title: Warps wait at memory fences
cause: fences
severity: warning
doc: A fence waits until the thread's earlier writes can be seen. An atomic with acquire or release ordering brings one with it.
caveat: Where another block reads data after seeing a flag, that one fence is needed.
sections: [WarpStateStats, SourceCounters]
thresholds:
  min_share: {value: 0.1, why: One fence at the end of a block takes less.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, other warps cover the wait.'}
when: work.fences > 0 and headroom > min_headroom and stall.membar > min_share
message: Warps spend {stall.membar} of their time at fences.
without_counters:
  when: work.fences > launch__grid_size * occupancy.warps_per_block and headroom > min_headroom
  message: The kernel executes {work.fences} that are memory fences, more than one for each warp.
advice: >-
  Where nothing depends on the order of the atomics, use atomicAdd or memory_order_relaxed. Otherwise fence once after
  the loop, in one thread of the block, and with the smallest scope that is enough.
advice_for:
  triton: Atomics are ordered (acq_rel) by default. Pass sem="relaxed" where nothing depends on their order, as for a sum.
experiment: no-fences
estimate: 1 / remaining.without_fences
model: Removes the stall time at fences. The floor bounds the gain.
location: {metric: work.fences}
examples:
  - {given: {work.fences: 4e6, headroom: 6, stall.membar: 0.6}, expect: fires, severity: warning}
  - {given: {work.fences: 0}, expect: clear}
