schema: 1
rule: too-few-stages
title: The copies do not run far enough ahead of the MMA
cause: waiting for tiles
severity: warning
doc: The kernel loads ahead, yet its warps mostly wait for data while neither L2 nor DRAM is busy.
caveat: No experiment can remove a wait for TMA safely, so the gain is estimated.
sections: [ComputeWorkloadAnalysis, WarpStateStats, SourceCounters]
symptom_of: [small-grid, staged-operands, serialised-wgmma, exposed-epilogue]
thresholds:
  busy_tensor: {value: 0.55, why: 'With more, the waits are mostly hidden.'}
  busy_memory: {value: 0.6, why: 'With a busier unit, bandwidth and not latency delays the tiles.'}
  min_wait: {value: 0.5, why: A loading warp always waits for a free stage. Above half the multiplying warps wait too.}
when: >-
  pipe.tensor > 0.05 and pipeline.tensor_in_loop < busy_tensor and max(l2.throughput, dram.throughput) < busy_memory
  and stall.long_scoreboard > min_wait and pipeline.loop_mma > 0 and pipeline.fills > 0 and not pipeline.takes_turns
message: Warps spend {stall.long_scoreboard} of their time waiting for tiles, while L2 runs at {l2.throughput} and the tensor cores at {pipe.tensor}.
advice: Add stages, so that more tiles are in flight.
cases:
  - {when: product.room_to_grow < 1.25, text: 'Shared memory is nearly full, so make each stage shallower along k.'}
advice_for:
  triton:
    advice: Raise num_stages.
    cases:
      - {when: product.room_to_grow < 1.25, text: 'Shared memory is nearly full, so halve the BLOCK size along k.'}
estimate: 1 / remaining.with_busy_tensor_cores
model: The tensor cores stay busy. The memory traffic bounds the gain.
location: {metric: pipeline.fills}
examples:
  - given: {pipe.tensor: 0.34, pipeline.tensor_in_loop: 0.34, l2.throughput: 0.33, dram.throughput: 0.12, stall.long_scoreboard: 0.84, pipeline.loop_mma: 1e6,
            pipeline.fills: 1e5, pipeline.takes_turns: 0}
    expect: fires
    severity: warning
  - {given: {pipe.tensor: 0.43, l2.throughput: 0.85, dram.throughput: 0.19}, expect: clear}
  - {given: {pipe.tensor: 0.54, floor.launch: 0.04, pipeline.epilogue_share: 0.16}, expect: clear}
