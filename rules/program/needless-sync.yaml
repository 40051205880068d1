schema: 1
rule: needless-sync
title: The host waits for the GPU again and again
cause: synchronisation
severity: warning
doc: Each time that the host waits for the GPU, the queue runs empty, and the GPU then waits for the next launch.
caveat: A wait is needed where the host reads a result to decide what to do next.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
  min_count: {value: 5, why: A few waits are what any program has.}
when: program__sync_gap_count >= min_count and program__sync_gap_time > min_share * program.elapsed
at_stake: program__sync_gap_time
model: Counts the gaps that follow the synchronisations.
message: >-
  The GPU was idle for {program__sync_gap_time} after {program__sync_gap_count} host synchronisations, mostly {program__sync_gap_time:label}.
advice: >-
  Wait once, at the end: a stream keeps its own order. In PyTorch, .item(), .cpu(), print and `if tensor` all wait; keep such values on the GPU, and read them every few steps.
examples:
  - {given: {program__sync_gap_count: 200, program__sync_gap_time: 2000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__sync_gap_count: 2, program__sync_gap_time: 2000000, program.elapsed: 10000000}, expect: clear}
