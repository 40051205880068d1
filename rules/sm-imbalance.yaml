schema: 1
rule: sm-imbalance
title: Some SMs work much longer than others
cause: unequal blocks
severity: warning
doc: There are blocks for every SM, but they take unequal times, and the kernel lasts as long as the slowest.
caveat: Inside a program, a kernel on another stream may use the idle SMs.
sections: [LaunchStats]
symptom_of: [tail-effect, atomic-contention]
thresholds:
  min_balance: {value: 0.7, why: 'Even kernels with equal blocks measure 0.9, and short ones less.'}
  min_fill: {value: 0.75, why: 'With fewer blocks per SM, small-grid is the finding.'}
  min_duration_ns: {value: 20000, why: 'In a shorter kernel, starting and ending look like imbalance.'}
applies: grid.blocks_per_sm >= min_fill
when: sm.balance < min_balance
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for this to matter.}
  - {when: dram.throughput > 0.7, text: DRAM is near its peak all the same.}
  - {when: pipe.tensor > 0.3 and grid.evenness < 0.8, text: The tiles of this GEMM do not divide among the SMs.}
message: The average SM works only {sm.balance} as long as the busiest.
advice: Assign the items round-robin instead of in contiguous ranges, start the longest first, split long ones, or let blocks draw work from a queue.
advice_for:
  triton: Split long items over several programs, or start the longest first.
estimate: 1 / remaining.on_all_sms
model: Removes the SMs' idle time. The busiest unit bounds the gain.
location: {blocks: true}
examples:
  - {given: {grid.blocks_per_sm: 1, sm.balance: 0.52, duration: 250000}, expect: fires, severity: warning}
  - {given: {grid.blocks_per_sm: 1, sm.balance: 0.52, duration: 4000}, expect: fires, severity: info}
  - {given: {grid.blocks_per_sm: 8, sm.balance: 0.9}, expect: clear}
  - {given: {grid.blocks_per_sm: 0.03}, expect: not_applicable}
