schema: 1
rule: divergent-constant-reads
title: The lanes of a warp read different constants
cause: divergent constant reads
severity: warning
doc: Constant memory serves one address at a time, so a read whose address differs among the 32 lanes is serialised up to 32 times.
caveat: The counters do not show how many addresses a warp reads. Only the experiment can recognise a table that all lanes read at the same index.
sections: [WarpStateStats, SourceCounters]
thresholds:
  min_share: {value: 0.005, why: 'Fewer cost little, even if each is serialised 32 times.'}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: work.constant_look_ups_share > min_share and headroom > min_headroom
message: '{work.constant_look_ups_share} of the executed instructions read constant memory at an address that can differ among the lanes.'
advice: Keep the table in shared or global memory, which serve different addresses at once. A kernel argument is constant memory too.
experiment: uniform-constants
estimate: 1 / remaining.with_uniform_constants
model: Removes the stall time of those reads. The floor and the time to issue the instructions bound the gain.
location: {metric: work.constant_look_ups}
examples:
  - {given: {work.constant_look_ups_share: 0.2, headroom: 18}, expect: fires, severity: warning}
  - {given: {work.constant_look_ups_share: 0}, expect: clear}
