schema: 1
rule: lone-warpgroup
title: The only multiplying warpgroup lets the tensor cores run dry
cause: pauses between wgmma groups
severity: warning
doc: One warpgroup on each SM multiplies, and waits for all of its wgmma in every iteration. The tensor cores idle until it starts the next.
caveat: No experiment can remove the wait safely, so the gain is estimated.
sections: [ComputeWorkloadAnalysis, SourceCounters]
symptom_of: [small-grid, staged-operands, serialised-wgmma, loads-and-mma-take-turns, too-few-stages]
thresholds:
  busy_tensor: {value: 0.8, why: 'With more, the pauses are short.'}
when: pipe.tensor > 0.2 and pipe.tensor < busy_tensor and pipeline.drains > 0 and source__mma_warps * occupancy.blocks <= 4
message: One warpgroup multiplies on each SM, and leaves no wgmma in flight between iterations. The tensor cores are {pipe.tensor} busy.
advice: >-
  Give the block a second multiplying warpgroup and a larger tile, such as 128 x 256. Or leave one group of wgmma in flight
  (wgmma.wait_group 1), and free each stage one iteration later.
advice_for:
  triton: Use num_warps=8 with a larger tile, or tiles small enough that two programs fit on an SM.
estimate: 1 / remaining.with_busy_tensor_cores
model: The tensor cores stay busy. The memory traffic bounds the gain.
location: {metric: pipeline.drains}
examples:
  - {given: {pipe.tensor: 0.59, pipeline.drains: 1e5, source__mma_warps: 4, occupancy.blocks: 1}, expect: fires, severity: warning}
  - {given: {pipe.tensor: 0.73, pipeline.drains: 1e5, source__mma_warps: 8, occupancy.blocks: 1}, expect: clear}
  - {given: {pipe.tensor: 0.59, pipeline.drains: 0}, expect: clear}
