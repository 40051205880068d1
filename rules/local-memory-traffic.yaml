schema: 1
rule: local-memory-traffic
title: Threads keep data in local memory
cause: local memory
severity: warning
doc: Local memory holds what does not fit in registers, and it lives in the caches and DRAM like global memory.
caveat: Spilled registers are left to register-spills. Sine, cosine and printf keep a small stack that they rarely touch.
sections: [MemoryWorkloadAnalysis]
thresholds:
  min_share: {value: 0.25, why: A smaller part of the traffic is not worth restructuring for.}
applies: local.sectors > 0
when: local.traffic_share > min_share and not local.is_spills
harmless:
  - when: sol.memory < 0.3 and stall.long_scoreboard + stall.lg_throttle < 0.2
    text: The kernel spends little time on memory, so this costs little.
message: Local memory causes {local.bytes} of traffic, {local.traffic_share} of all L1 traffic, from {launch__local_mem_per_thread} per thread.
advice: >-
  Index per-thread arrays only with constants (unroll the loops over them), so that they stay in registers; or compute
  the values, or move them to shared memory.
advice_for:
  triton: Use smaller BLOCK sizes or a higher num_warps, so that what a thread holds fits in its registers.
experiment: no-local
estimate: 1 / remaining.without_local
model: Removes the local accesses and their share of the memory traffic. The remaining instructions and traffic then set the duration.
location: {families: [local]}
examples:
  - {given: {local.sectors: 34400000, global.sectors: 135000, sol.memory: 0.79, local.is_spills: 0}, expect: fires, severity: warning}
  - {given: {local.sectors: 1000, global.sectors: 1000000}, expect: clear}
  - {given: {local.sectors: 0}, expect: not_applicable}
