schema: 1
rule: tail-effect
title: The last blocks run on a nearly empty GPU
cause: the last wave
severity: warning
doc: The grid is a little more than a whole number of waves, so most SMs sit idle while the last blocks finish.
caveat: Inside a program, a kernel on another stream may use the idle SMs.
sections: [LaunchStats]
thresholds:
  min_evenness: {value: 0.8, why: A smaller tail costs less than a change of block size may.}
  min_balance: {value: 0.8, why: 'The tail must show as idle SMs, since blocks of unequal length often fill it.'}
  min_duration_ns: {value: 20000, why: 'In a shorter kernel, starting and ending look like a tail.'}
applies: grid.blocks_per_sm > 1 or launch__waves_per_multiprocessor > 1
when: grid.evenness < min_evenness and sm.balance < min_balance
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for this to matter.}
  - {when: dram.throughput > 0.7, text: DRAM is near its peak all the same.}
  - {when: pipe.tensor > 0.3, text: 'Smaller tiles would fill the tail, but keep the tensor pipe less busy.'}
message: The grid is {launch__waves_per_multiprocessor}, so the average SM works only {sm.balance} as long as the busiest.
advice: Use more and smaller blocks, or launch a whole number of waves and share the work evenly with a grid-stride loop.
advice_for:
  triton: Use smaller BLOCK sizes, or launch a whole number of programs per SM that loop over the tiles.
estimate: 1 / remaining.on_all_sms
model: Removes the SMs' idle time. The busiest unit bounds the gain.
location: {blocks: true}
examples:
  - {given: {grid.blocks_per_sm: 2.13, launch__waves_per_multiprocessor: 1.06, sm.balance: 0.71, duration: 200000}, expect: fires, severity: warning}
  - {given: {grid.blocks_per_sm: 1, launch__waves_per_multiprocessor: 1.1, sm.balance: 0.5, duration: 200000}, expect: fires}
  - {given: {grid.blocks_per_sm: 8.5, launch__waves_per_multiprocessor: 1.06, sm.balance: 0.95}, expect: clear}
  - {given: {grid.blocks_per_sm: 16, launch__waves_per_multiprocessor: 2, sm.balance: 0.5}, expect: clear}
  - {given: {grid.blocks_per_sm: 0.1, launch__waves_per_multiprocessor: 0.1}, expect: not_applicable}
