schema: 1
rule: refetched-from-dram
title: The same bytes pass through DRAM several times
cause: further passes through DRAM
severity: warning
doc: DRAM moves more than the kernel's arrays hold, because it goes over them again after they have left L2.
caveat: It cannot see further passes inside an allocation much larger than the data, nor through pointers that the kernel loads.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [uncoalesced-global-access, local-memory-traffic, register-spills, refetched-from-l2]
thresholds:
  min_fetches: {value: 1.3, why: Halos and partly used sectors cost less than this.}
  busy: {value: 0.5, why: Below this DRAM keeps up.}
  min_bytes: {value: 8000000, why: Fewer bytes take under two microseconds.}
when: dram.throughput > busy and dram.bytes > min_bytes and dram.fetches > min_fetches
message: DRAM moves {dram.bytes}, {dram.fetches} the {needed.dram_bytes} that are needed.
advice: >-
  Go over the data once: merge the passes, keep a row in registers or shared memory between them, or work in pieces
  that stay in L2. Do not store what can be recomputed.
advice_for:
  triton: >-
    Load a row once, with a BLOCK that holds all of it and enough num_warps, or merge the passes into one loop. For a GEMM, order the programs in groups that share their operands in L2.
experiment: no-loads
estimate: 1 / remaining.with_one_pass
model: Assumes that DRAM moves each byte once. That traffic or the SMs' current work then sets the duration.
location: {metric: work.loaded_bytes}
examples:
  - {given: {dram.throughput: 0.91, dram.bytes: 4e8, dram.fetches: 3}, expect: fires, severity: warning}
  - {given: {dram.throughput: 0.86, dram.bytes: 3e8, dram.fetches: 1.2}, expect: clear}
