schema: 1
rule: barrier-dominated
title: Warps mostly wait for each other
cause: waiting at barriers
severity: warning
doc: Warps spend much of their time at barriers, while no unit is near its peak.
caveat: The barrier is where warps wait; the cause is the uneven work before it.
sections: [WarpStateStats]
symptom_of: [shared-bank-conflicts, uncoalesced-global-access, small-grid, atomic-contention, serial-section,
             shared-tree-reduction,
             serialised-wgmma, lone-warpgroup]
thresholds:
  min_share: {value: 0.4, why: Well-tuned tiled kernels spend up to a third of their time there.}
  bound: {value: 0.6, why: 'With a unit near its peak, waiting costs nothing.'}
when: stall.barrier > min_share and sol.highest < bound
harmless:
  - {when: pipe.tensor > 0.3, text: Warps of a GEMM wait there while the tensor pipe works.}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
message: Warps spend {stall.barrier} of their time at barriers.
advice: Give the warps of a block equal work between barriers, use fewer barriers, or use smaller blocks so that others can run meanwhile.
advice_for:
  triton: Call tl.sum and tl.max once after a loop and not inside it, or lower num_warps.
estimate: 1 / remaining.without_barriers
model: Removes the stall time. The busiest unit bounds the gain.
location: {opcodes: [BAR]}
examples:
  - {given: {stall.barrier: 0.89, sol.highest: 0.3}, expect: fires}
  - {given: {stall.barrier: 0.5, sol.highest: 0.9}, expect: clear}
  - {given: {sol.highest: 0.3}, expect: unknown}
