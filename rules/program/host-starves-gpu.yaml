schema: 1
rule: host-starves-gpu
title: The GPU waits for the host
cause: GPU waits for the host
severity: warning
doc: The GPU has finished all that it was given, and the host is busy with something else.
caveat: Start-up counts too unless a range is chosen. Only NVTX ranges and CUDA calls can be named as the cause.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
when: program__host_gap_time > min_share * program.elapsed
at_stake: program__host_gap_time
model: Counts the whole of these gaps, assuming that the host's work can overlap the GPU's.
message: >-
  The GPU had nothing to do for {program__host_gap_time} (long gaps: {program__host_gap_count}). The host spent most of that in {program__host_gap_time:label}.
advice: >-
  Prepare the next input on another thread or process while the GPU works, and queue work before you wait for results. Allocate once, outside the loop.
examples:
  - {given: {program__host_gap_time: 4000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__host_gap_time: 100000, program.elapsed: 10000000}, expect: clear}
