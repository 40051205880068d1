schema: 1
rule: refetched-from-l2
title: The same bytes are fetched from L2 again and again
cause: fetching again from L2
severity: warning
doc: Each block fetches what its neighbours fetch too, because its tile is small, and that traffic sets the time.
caveat: Every tiled GEMM fetches its operands many times. The rule does not fire while the tensor pipe is busy.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [narrow-accesses, local-memory-traffic, register-spills, atomic-contention, small-grid, costly-fences, retry-loops,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
least_speedup: 1.3
thresholds:
  min_fetches: {value: 2, why: Halos and small tables cost less than this.}
  busy: {value: 0.6, why: Below this L2 keeps up.}
  busy_tensor: {value: 0.45, why: 'With more, the tiles are large enough.'}
  min_headroom: {value: 1.35, why: Well-tuned kernels have a headroom of up to this value.}
when: >-
  if(product.on_tensor_cores, pipe.tensor < busy_tensor and l2.throughput > pipe.tensor, l2.throughput > busy)
  and headroom > min_headroom and l2.fetches > 1.5 * dram.fetches
  and l2.fetches > min_fetches * or_else(global.sectors_over_ideal, 1)
harmless:
  - {when: atomic.sectors * 32 > 0.3 * l2.bytes, text: 'Most of that traffic is atomics, and not loads.'}
message: The kernel's {needed.distinct_bytes} are fetched from L2 {l2.fetches} over, and L2 runs at {l2.throughput} of its peak.
advice: Give each block a larger tile, and keep what its threads share in shared memory or registers.
cases:
  - {when: product.on_tensor_cores and product.room_to_grow >= 2, text: 'Use tiles of 128 x 128 or more, and fetch the next ones while the tensor cores work.'}
advice_for:
  triton:
    advice: Use larger tiles, so that each program loads a value once for more outputs.
    cases:
      - when: product.on_tensor_cores and product.room_to_grow >= 4
        text: For tl.dot, try BLOCK sizes of 128 x 128 x 64 with num_warps=8, and more stages (num_stages=3 or 4).
      - when: product.on_tensor_cores and product.room_to_grow < 4
        text: An SM has room for only {product.room_to_grow} its shared memory, so grow one side of the tile, and keep num_stages.
experiment: no-loads
estimate: 1 / remaining.with_large_tiles
model: Removes the repeated fetches and the instructions that make them. The floor bounds the gain.
location: {metric: work.loaded_bytes, families: [global, async_copy]}
examples:
  - given: {product.on_tensor_cores: 1, pipe.tensor: 0.13, l2.throughput: 0.5, headroom: 6.5, l2.fetches: 32, dram.fetches: 4,
            global.sectors_over_ideal: 1}
    expect: fires
    severity: warning
  - {given: {product.on_tensor_cores: 1, pipe.tensor: 0.75, l2.throughput: 0.85, headroom: 1.1, l2.fetches: 9}, expect: clear}
  - {given: {product.on_tensor_cores: 0, l2.throughput: 0.88, headroom: 2.8, l2.fetches: 3, dram.fetches: 3}, expect: clear}
