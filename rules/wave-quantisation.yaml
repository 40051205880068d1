schema: 1
rule: wave-quantisation
title: The tiles of this GEMM do not divide among the SMs
cause: the last wave of tiles
severity: warning
doc: The tensor cores are busy while their SM has a tile, but the last wave has tiles for only a part of the SMs.
caveat: Inside a program, a kernel on another stream may use the idle SMs.
sections: [LaunchStats]
thresholds:
  min_evenness: {value: 0.7, why: Splitting tiles has a cost that a smaller tail does not repay.}
  busy_tensor: {value: 0.3, why: 'With less, tail-effect is the finding.'}
  min_duration_ns: {value: 20000, why: 'In a shorter kernel, starting and ending look like a tail.'}
applies: grid.blocks_per_sm > 1
when: grid.evenness < min_evenness and duration > min_duration_ns and sm.balance < min_evenness and pipe.tensor > busy_tensor
message: The {launch__grid_size} make {launch__waves_per_multiprocessor}, so the average SM works only {sm.balance} as long as the busiest.
advice: Choose a tile size whose tiles fill whole waves, or share the last wave's tiles among all SMs by splitting them along k (split-K or Stream-K).
advice_for:
  triton: Choose BLOCK sizes whose programs fill whole waves, or split the tiles along k.
estimate: 1 / remaining.on_all_sms
model: Removes the SMs' idle time. The busiest unit bounds the gain.
location: {blocks: true}
examples:
  - {given: {grid.blocks_per_sm: 1.01, grid.evenness: 0.5, sm.balance: 0.5, pipe.tensor: 0.9, duration: 80000}, expect: fires, severity: warning}
  - {given: {grid.blocks_per_sm: 3.88, grid.evenness: 0.97}, expect: clear}
