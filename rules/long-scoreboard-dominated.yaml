schema: 1
rule: long-scoreboard-dominated
title: Warps mostly wait for loads
cause: waiting for loads
severity: warning
doc: Warps spend most of their time waiting for global or local memory, while no unit is near its peak.
caveat: A chain of dependent loads may be inherent in the algorithm; then only running more chains concurrently helps.
sections: [WarpStateStats]
symptom_of: [uncoalesced-global-access, local-memory-traffic, register-spills, narrow-accesses, low-occupancy,
             register-limited-occupancy, small-grid, partial-warps, atomic-contention, tail-effect, sm-imbalance,
             little-work-per-thread, integer-division, refetched-from-l2, refetched-from-dram, serial-section,
             costly-fences, retry-loops,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
thresholds:
  min_share: {value: 0.5, why: 'Below half, another state matters as much.'}
  bound: {value: 0.6, why: 'A kernel that saturates a unit always waits for it, and hiding latency gains nothing.'}
  max_left: {value: 0.65, why: 'Latency is never hidden in full, so a gain of under half on paper is little in practice.'}
  max_block_time: {value: 0.8, why: 'With more, the kernel waits for blocks to start and not for their loads.'}
  min_duration_ns: {value: 10000, why: A shorter kernel is mostly one round trip to memory whatever it does.}
  modelled_bound: {value: 0.45, why: 'Without counters: the modelled use of a unit can be a quarter too low, so the bound is stricter.'}
  min_headroom: {value: 2, why: 'Without counters the stalls are unknown, so only a kernel far from its floor is suspected.'}
when: stall.long_scoreboard > min_share and sol.highest < bound
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for hiding latency to help.}
  - {when: pipe.tensor > 0.3, text: Warps of a GEMM wait for their copies while the tensor pipe works.}
  - {when: remaining.without_long_stalls > max_left, text: 'Another unit would soon be the limit, so hiding latency gains little.'}
  - {when: floor.blocks > max_block_time, text: 'Starting its blocks takes {floor.blocks} of the time; only fewer blocks with more work each would help.'}
message: Warps spend {stall.long_scoreboard} of their time waiting for loads, while memory runs at only {sol.memory} of its peak.
without_counters:
  when: model.reads_once and sol.highest < modelled_bound and headroom > min_headroom and model.load_wait > min_share
  message: The kernel reads its data only once, and yet moves it at only {dram.throughput} of DRAM's peak.
advice: >-
  Put more loads in flight: issue several independent ones before using the first, load wider types, or keep reused data
  in shared memory.
cases:
  - {when: pipeline.loads_by_tma, text: 'This kernel loads with TMA, where that means more stages or larger copies.'}
advice_for:
  triton:
    advice: Raise BLOCK so that each thread loads 16 bytes or more at once.
    cases:
      - {when: product.room_to_grow >= 1.5, text: 'In a loop, add a stage to num_stages.'}
experiment: no-loads
estimate: 1 / remaining.without_long_stalls
model: Assumes that independent work hides these stalls and the fixed-latency ones. The busiest unit bounds the gain.
location: {stalls: [long_scoreboard], opcodes: [LDG, LD, LDL, TEX, TLD]}
examples:
  - {given: {stall.long_scoreboard: 0.98, sol.highest: 0.38, duration: 203000}, expect: fires, severity: warning}
  - {given: {stall.long_scoreboard: 0.9, sol.highest: 0.82}, expect: clear}
  - {given: {stall.long_scoreboard: 0.85, sol.highest: 0.59, remaining.without_long_stalls: 0.93}, expect: fires, severity: info}
  - {given: {stall.long_scoreboard: 0.81, sol.highest: 0.47, floor.blocks: 0.9}, expect: fires, severity: info}
  - {given: {sol.highest: 0.3}, expect: unknown}
