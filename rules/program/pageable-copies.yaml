schema: 1
rule: pageable-copies
title: Copies go through pageable memory
cause: pageable memory
severity: warning
doc: The GPU can only reach pinned host memory. The driver copies any other through a buffer of its own, which is slower and holds up the host.
caveat: Pinning is slow too, so it pays only for memory that is copied more than once.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
  pinned_share: {value: 0.25, why: On an H200 a pinned copy took from 0.11 to 0.27 of the time of a pageable one.}
when: program__pageable_copy_time + program__staging_gap_time > min_share * program.elapsed
at_stake: (program__pageable_copy_time + program__staging_gap_time) * (1 - pinned_share)
model: Assumes that the same bytes are copied at the rate of pinned memory.
message: >-
  No kernel ran for {program__pageable_copy_time} while pageable memory was copied, and for {program__staging_gap_time} while the driver staged it.
advice: >-
  Allocate the host's buffers with cudaMallocHost and copy with cudaMemcpyAsync. In PyTorch, use pin_memory=True and .to(device, non_blocking=True).
examples:
  - {given: {program__pageable_copy_time: 4000000, program__staging_gap_time: 0, program.elapsed: 10000000}, expect: fires}
  - {given: {program__pageable_copy_time: 0, program__staging_gap_time: 0, program.elapsed: 10000000}, expect: clear}
