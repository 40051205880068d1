schema: 1
rule: few-loads-in-flight
title: Too few loads are in flight
cause: waiting for loads
severity: warning
doc: Warps mostly wait for loads, and the loads in flight carry too few bytes to saturate DRAM or feed the tensor cores.
caveat: Gathers and scatters keep DRAM below its best rate however many are in flight. A pipeline of TMA and wgmma is judged by too-few-stages.
sections: [WarpStateStats, SourceCounters]
symptom_of: [long-scoreboard-dominated, uncoalesced-global-access, narrow-accesses, little-work-per-thread, low-occupancy,
             register-limited-occupancy, small-grid, partial-warps, tail-effect, sm-imbalance, local-memory-traffic,
             register-spills, refetched-from-l2, refetched-from-dram, serial-section, shared-tree-reduction,
             costly-fences, retry-loops,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
least_speedup: 1.3
thresholds:
  modelled_headroom: {value: 1.35, why: 'Without counters the stalls are unknown, and well-tuned kernels have a headroom of up to this value.'}
  min_share: {value: 0.5, why: 'Below half, another state matters as much.'}
  min_dram: {value: 0.45, why: 'With less, long-scoreboard-dominated is the finding.'}
  max_dram: {value: 0.8, why: A plain copy reaches 84 to 92%.}
  bound: {value: 0.55, why: 'An SM this busy is a limit too, and more loads would only wait for it.'}
  min_headroom: {value: 1.15, why: Nearer to the floor there is nothing to gain.}
  min_duration_ns: {value: 10000, why: A shorter kernel is mostly one round trip to memory whatever it does.}
when: >-
  duration > min_duration_ns and dram.throughput < max_dram and compute.busiest < bound and headroom > min_headroom
  and not (pipeline.loads_by_tma and pipeline.loop_mma > 0)
  and if(pipe.tensor > 0.2, stall.long_scoreboard > min_share / 2 and headroom > 1.5 and l1.throughput < 0.8,
         stall.long_scoreboard > min_share and dram.throughput > min_dram and l1.throughput < bound and l2.throughput < 0.85)
message: Warps spend {stall.long_scoreboard} of their time waiting for loads, while DRAM runs at {dram.throughput} of its peak.
without_counters:
  when: >-
    model.reads_once and duration > min_duration_ns and dram.throughput > min_dram and dram.throughput < max_dram
    and compute.busiest < bound and l1.throughput < bound and headroom > modelled_headroom and model.load_wait > min_share
  message: The kernel reads its data only once, and no unit of the SM is busy. Yet it reaches only {dram.throughput} of DRAM's peak.
advice: Let each thread load 16 bytes at once, and issue two to four independent loads before it uses the first.
cases:
  - {when: pipeline.loads_by_tma, text: 'This kernel loads with TMA, where that means more stages or larger copies.'}
  - {when: pipe.tensor > 0.2 and product.room_to_grow >= 2 and not pipeline.loads_by_tma, text: 'Fetch the next tiles with cp.async or TMA while the tensor cores work on this one.'}
advice_for:
  triton:
    advice: Raise BLOCK so that each thread loads 32 bytes or more at once.
    cases:
      - {when: product.room_to_grow >= 1.5, text: 'In a loop, add a stage to num_stages.'}
experiment: no-loads
estimate: 1 / remaining.with_loads_in_flight
model: Removes the stall time. The busiest unit bounds the gain.
location: {stalls: [long_scoreboard], opcodes: [LDG, LD, LDGSTS, TEX, TLD]}
examples:
  - given: {duration: 135000, dram.throughput: 0.6, l2.throughput: 0.62, l1.throughput: 0.13, compute.busiest: 0.22,
            pipe.tensor: 0, pipeline.loads_by_tma: 0, stall.long_scoreboard: 0.94, headroom: 1.44}
    expect: fires
    severity: warning
  - {given: {dram.throughput: 0.88}, expect: clear}
  - given: {duration: 58720, dram.throughput: 0.33, l2.throughput: 0.55, l1.throughput: 0.43, compute.busiest: 0.52, pipe.tensor: 0.52,
            pipeline.loads_by_tma: 1, pipeline.loop_mma: 405504, stall.long_scoreboard: 0.35, headroom: 1.61}
    expect: clear
