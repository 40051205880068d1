schema: 1
rule: frequent-warp-reductions
title: Warp-level reductions run too often
cause: reductions across lanes
severity: warning
doc: A sum across a warp takes five shuffles and five additions. The kernel makes one for every few values that a thread loads.
caveat: Adding in another order can change the last bits of a sum.
sections: [InstructionStats, SourceCounters]
symptom_of: [uncoalesced-global-access, little-work-per-thread, shared-tree-reduction, small-grid]
thresholds:
  min_share: {value: 0.3, why: One reduction at the end of a short thread takes less.}
  busy: {value: 0.6, why: Below this the unit that shuffles keeps up.}
  min_headroom: {value: 1.35, why: Well-tuned kernels have a headroom of up to this value.}
when: max(pipe.lsu, compute.issue) > busy and headroom > min_headroom and work.lane_step_share > min_share
message: '{work.lane_step_share} of the executed instructions shuffle values between lanes and add them.'
advice: >-
  Accumulate in a register, and reduce across the warp once after the loop. If each sum is short, give it to one thread
  and not to a warp.
advice_for:
  triton: Accumulate a whole BLOCK in the loop and call tl.sum once after it, or use tl.dot for many short dot products.
estimate: 1 / remaining.with_one_reduction
model: Removes the shuffles, and amortises the work around them over more values. The arithmetic or the floor then sets the duration.
location: {metric: work.lane_steps}
examples:
  - {given: {pipe.lsu: 0.95, compute.issue: 0.72, headroom: 9, work.lane_step_share: 0.55}, expect: fires, severity: warning}
  - {given: {pipe.lsu: 0.2, compute.issue: 0.15, headroom: 1.05, work.lane_step_share: 0.4}, expect: clear}
