schema: 1
rule: divergent-constant-reads
title: The lanes of a warp read different constants
cause: divergent constant reads
severity: warning
doc: Constant memory serves one address at a time, so a look-up that differs among 32 lanes takes up to 32 turns.
caveat: The counters do not show how many addresses a warp reads. Only the experiment tells a table that all lanes read alike.
sections: [WarpStateStats, SourceCounters]
thresholds:
  min_share: {value: 0.005, why: 'Even at 32 turns each, fewer cost little.'}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: work.constant_look_ups_share > min_share and headroom > min_headroom
message: '{work.constant_look_ups_share} of the executed instructions read constant memory at an address that can differ among the lanes.'
advice: Keep the table in shared or global memory, which serve different addresses at once. A kernel argument is constant memory too.
experiment: uniform-constants
estimate: 1 / remaining.with_uniform_constants
model: The waiting for those reads goes, down to the floor or the time to issue the instructions.
location: {metric: work.constant_look_ups}
examples:
  - {given: {work.constant_look_ups_share: 0.2, headroom: 18}, expect: fires, severity: warning}
  - {given: {work.constant_look_ups_share: 0}, expect: clear}
