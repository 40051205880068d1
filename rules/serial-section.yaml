schema: 1
rule: serial-section
title: One thread works while the rest of its block waits or has exited
cause: one thread working alone
severity: warning
doc: Much of what runs is executed by a single thread, while the other warps of its block are at a barrier or have exited.
caveat: Warp-specialised kernels elect one thread to issue copies, which costs nothing.
sections: [WarpStateStats, SourceCounters]
symptom_of: [small-grid, partial-warps]
thresholds:
  min_share: {value: 0.4, why: Storing a block's result takes less than half of this.}
  min_waiting: {value: 0.15, why: 'With less waiting and no exited warps, every warp has one active thread, which is divergence.'}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, other blocks cover it.'}
when: >-
  launch__block_size > device__attribute_warp_size and pipe.tensor < 0.3 and headroom > min_headroom
  and (stall.barrier > min_waiting or occupancy.achieved < 0.6 * occupancy.theoretical)
  and work.alone_share > if(stall.barrier > 0.5, min_share / 2, min_share)
message: '{work.alone_share} of the executed instructions work for one thread, in blocks of {launch__block_size}.'
without_counters:
  when: launch__block_size > device__attribute_warp_size and pipe.tensor < 0.3 and headroom > min_headroom and work.barriers > 0 and work.alone_share > min_share
advice: Share that work among the block's threads, and combine their results with __shfl_down_sync or cub::BlockReduce.
advice_for:
  triton: Replace the loop over scalars with an operation on a whole BLOCK, such as tl.sum or tl.cumsum.
estimate: 1 / remaining.without_serial_work
model: Removes the single thread's instructions and the waiting for them. The other instructions or the floor then set the duration.
location: {metric: work.alone}
examples:
  - given: {launch__block_size: 256, device__attribute_warp_size: 32, pipe.tensor: 0, headroom: 3.6, stall.barrier: 0.68, work.alone_share: 0.77}
    expect: fires
    severity: warning
  - {given: {stall.barrier: 0, occupancy.achieved: 0.94, occupancy.theoretical: 1, work.alone_share: 0.98}, expect: clear}
