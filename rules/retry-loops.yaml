schema: 1
rule: retry-loops
title: Compare-and-swap loops retry too often
cause: retries of atomics
severity: warning
doc: When several threads compare-and-swap the same address, only one succeeds, and the others repeat the loop.
caveat: The compiler makes such a loop for atomics that the hardware lacks, such as a float atomicAdd on shared memory.
sections: [InstructionStats, SourceCounters]
thresholds:
  min_share: {value: 0.3, why: 'With fewer failures, most updates succeed at once.'}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, other warps cover the retries.'}
when: work.retry_share > min_share and headroom > min_headroom and work.swaps > 0.1 * work.instructions
message: '{work.retry_share} of the compare-and-swaps fail and are tried again.'
advice: >-
  Use an atomic that the hardware has, such as atomicAdd on global memory or atomicMax on a float's bits. Otherwise
  combine the values of a warp first, or spread the updates over several copies.
experiment: no-retries
estimate: 1 / remaining.without_retries
model: Removes the failed attempts' share of the time. The floor bounds the gain.
location: {metric: work.retries}
examples:
  - {given: {work.retry_share: 0.85, headroom: 3, work.swaps: 4e6, work.instructions: 1e6}, expect: fires, severity: warning}
  - {given: {work.retry_share: 0}, expect: clear}
