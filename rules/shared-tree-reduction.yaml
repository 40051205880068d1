schema: 1
rule: shared-tree-reduction
title: A reduction or a scan goes through shared memory with most lanes idle
cause: idle lanes and barriers of a tree
severity: warning
doc: Each step of the tree halves the threads that add, while every warp still runs the loop and waits at its barrier.
caveat: Shuffles add in another order, so the last bits of a sum can change.
sections: [InstructionStats, SourceCounters]
symptom_of: [uncoalesced-global-access]
thresholds:
  max_lanes: {value: 0.6, why: 'A tree keeps a fifth of the lanes at work and a scan half; a sort keeps all.'}
  min_share: {value: 0.15, why: 'After a long loop, a tree costs nothing.'}
  min_barriers: {value: 3, why: Combining the warps' sums takes one or two.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, the tree hides behind the needed work.'}
when: >-
  stall.barrier > 0 and headroom > min_headroom and work.tree_steps > 0 and work.tree_lane_use < max_lanes
  and work.tree_share > min_share and work.barriers > min_barriers * launch__grid_size * occupancy.warps_per_block
message: Only {work.tree_lane_use} of the threads that wait at a barrier add anything; the other lanes are idle.
without_counters:
  when: >-
    headroom > min_headroom and work.tree_steps > 0 and work.tree_lane_use < max_lanes
    and work.tree_share > min_share and work.barriers > min_barriers * launch__grid_size * occupancy.warps_per_block
advice: >-
  Let each thread add many elements in a register first. Then reduce each warp with __shfl_down_sync, and the warps' sums
  after one barrier, as cub::BlockReduce and cub::BlockScan do.
advice_for:
  triton: Accumulate a whole BLOCK in the loop, and call tl.sum or tl.max once after it.
basis: counted
estimate: 1 / remaining.without_tree
model: Removes the reduction tree's share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.tree_steps}
examples:
  - given: {stall.barrier: 0.14, headroom: 3.2, work.tree_steps: 3e6, work.tree_lane_use: 0.11, work.tree_share: 0.88,
            work.barriers: 9, launch__grid_size: 1, occupancy.warps_per_block: 1}
    expect: fires
    severity: warning
  - {given: {stall.barrier: 0.05, headroom: 1.6, work.tree_steps: 3e6, work.tree_lane_use: 2}, expect: clear}
