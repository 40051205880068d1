schema: 1
rule: wide-but-shallow
title: The SMs are full of warps, and yet nothing is busy
severity: info
doc: Occupancy is high and every pipe is nearly idle, so more warps cannot help; each warp needs more independent work.
caveat: It describes the state and not the cause, which a stall finding beside it names.
sections: [ComputeWorkloadAnalysis]
thresholds:
  min_occupancy: {value: 0.6, why: 'With less, raising occupancy is the first thing to try.'}
  max_pipe: {value: 0.2, why: No pipe is within a factor of five of its peak.}
  bound: {value: 0.6, why: A kernel at a memory roof has idle pipes for a good reason.}
when: occupancy.achieved > min_occupancy and compute.busiest < max_pipe and sol.highest < bound and sm.active > 0.5
message: Occupancy is {occupancy.achieved}, but the busiest compute unit ({compute.busiest:label}) runs at {compute.busiest}.
advice: Raising occupancy will not help. Give each thread several independent operations, such as two or four elements at once.
examples:
  - {given: {occupancy.achieved: 0.97, compute.busiest: 0.08, sol.highest: 0.38, sm.active: 0.97}, expect: fires}
  - {given: {occupancy.achieved: 0.12, compute.busiest: 0.5, sol.highest: 0.02, sm.active: 0.03}, expect: clear}
  - {given: {occupancy.achieved: 0.8, compute.busiest: 0.11, sol.highest: 0.88, sm.active: 0.98}, expect: clear}
