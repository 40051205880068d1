schema: 1
rule: atomic-contention
title: Atomics queue up on a few addresses
cause: atomics on one address
severity: warning
doc: One slice of L2 is busy with atomics while the others are idle, so they all go to the same few addresses.
caveat: It sees global atomics only; contention in shared memory shows as short-scoreboard stalls.
sections: [MemoryWorkloadAnalysis]
thresholds:
  min_use: {value: 0.2, why: 'Float atomics on one address start every third cycle, so a saturated slice measures 33%.'}
  min_skew: {value: 4, why: Atomics that are spread over many addresses load all slices alike.}
  min_updates: {value: 2000, why: 'Without counters: a sector that is updated this often holds its L2 slice for several microseconds.'}
  min_headroom: {value: 1.35, why: Well-tuned kernels have a headroom of up to this value.}
when: atomic.hottest_slice > min_use and atomic.hottest_slice > min_skew * atomic.average_slice
harmless:
  - {when: sol.highest > 0.75, text: Another unit is nearer to its peak.}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
message: One L2 slice is busy with atomics {atomic.hottest_slice} of the time, against {atomic.average_slice} for the average slice.
without_counters:
  when: atomic.sectors > min_updates * footprint.written / 32 and work.retries == 0 and headroom > min_headroom
  message: Its atomics update {atomic.sectors}, and all that it writes lies in {footprint.written}.
advice: Reduce within each warp and block first and issue one atomic per block, or spread the updates over several copies.
advice_for:
  triton: >-
    Reduce with tl.sum first and issue one tl.atomic_add per program, with a larger BLOCK; or spread the updates over
    several copies.
  library: Many indices are equal. Sort them and reduce the segments, or accumulate into several copies.
experiment: no-atomics
estimate: 1 / remaining.without_contention
model: Removes the contention. The next busiest unit then sets the duration.
location: {opcodes: [RED, REDG, ATOM, ATOMG]}
examples:
  - {given: {atomic.hottest_slice: 0.33, atomic.average_slice: 0.0035}, expect: fires}
  - {given: {atomic.hottest_slice: 0.6, atomic.average_slice: 0.55}, expect: clear}
