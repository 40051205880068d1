schema: 1
rule: loads-and-mma-take-turns
title: The tensor cores wait while each tile is loaded
cause: loads and MMA taking turns
severity: warning
doc: The main loop starts a copy, waits for it, and only then multiplies. No copy is in flight while a block multiplies.
caveat: No experiment can remove a wait for TMA safely, so the gain is estimated.
sections: [ComputeWorkloadAnalysis, SourceCounters]
symptom_of: [small-grid, staged-operands]
thresholds:
  busy_tensor: {value: 0.7, why: 'With more, the blocks of an SM hide one another''s loads well enough.'}
  busy_memory: {value: 0.75, why: A memory unit this busy would not deliver the tiles sooner.}
when: pipe.tensor > 0.05 and pipe.tensor < busy_tensor and pipeline.takes_turns
harmless:
  - {when: 'max(l2.throughput, dram.throughput) > busy_memory', text: The other blocks on an SM keep memory busy meanwhile.}
message: No copy starts before the iteration that needs it. With {occupancy.blocks}, the tensor cores are {pipe.tensor} busy.
advice: >-
  Keep three or more stages of tiles in shared memory, and load ahead. Let one warp only start the copies, and the others only
  multiply, with a pair of mbarriers for each stage.
advice_for:
  triton: Set num_stages to 3 or more.
estimate: 1 / remaining.with_busy_tensor_cores
model: The tensor cores stay busy. The memory traffic bounds the gain.
location: {metric: pipeline.loop_fills}
examples:
  - {given: {pipe.tensor: 0.44, pipeline.takes_turns: 1, l2.throughput: 0.48, dram.throughput: 0.1}, expect: fires, severity: warning}
  - {given: {pipe.tensor: 0.42, pipeline.takes_turns: 1, l2.throughput: 0.83, dram.throughput: 0.1}, expect: fires, severity: info}
  - {given: {pipe.tensor: 0.44, pipeline.takes_turns: 0}, expect: clear}
