schema: 1
rule: register-spills
title: Registers spill to local memory
cause: register spills
severity: warning
doc: The compiler ran out of registers, and the stores and loads with which it makes room are executed often.
caveat: The compiler's own count of spilled bytes says nothing of how often they run. A spill on a cold path is only noted.
sections: [MemoryWorkloadAnalysis, SourceCounters]
thresholds:
  min_share: {value: 0.03, why: A local access costs about four issue slots; fewer than this cost under a tenth of the time.}
  max_fetches: {value: 1.3, why: Spills that overflow the caches cost DRAM's time however few they are.}
applies: local.sectors > 0
when: source__static_spill_load_bytes > 0 and source__executed_local_indexed < source__executed_local / 4
harmless:
  - {when: mix.local < min_share and (dram.fetches < max_fetches or dram.throughput < 0.5), text: 'They are on a cold path, and cost little.'}
  - {when: dram.throughput > 0.7 and local.traffic_share < 0.25 and dram.fetches < max_fetches, text: 'Global traffic holds DRAM near its peak, and hides them.'}
  - {when: pipe.tensor > 0.6, text: The tensor pipe is kept busy all the same.}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
message: With {launch__registers_per_thread} per thread, spills make up {mix.local} of the executed instructions.
advice: Allow more registers (__launch_bounds__, __maxnreg__, -maxrregcount), or keep fewer values live by unrolling less or using smaller tiles.
advice_for:
  triton: >-
    Use smaller BLOCK sizes or a higher num_warps, so that what a thread holds fits in its registers; loop over a long
    row.
experiment: [no-local, more-registers]
estimate: 1 / remaining.without_local
model: Removes the local accesses and their share of the memory traffic. The remaining instructions and traffic then set the duration.
location: {families: [local], live_registers: true}
examples:
  - given: {local.sectors: 9000000, source__static_spill_load_bytes: 184, source__executed_local_indexed: 0, source__executed_local: 2000000, mix.local: 0.2}
    expect: fires
    severity: warning
  - given: {local.sectors: 90, source__static_spill_load_bytes: 184, source__executed_local_indexed: 0, source__executed_local: 90, mix.local: 0.00001,
            dram.fetches: 1}
    expect: fires
    severity: info
  - {given: {local.sectors: 9000000, source__executed_local_indexed: 1600000, source__executed_local: 2000000}, expect: clear}
  - {given: {local.sectors: 0}, expect: not_applicable}
