schema: 1
rule: exposed-copies
title: No kernel runs while data is copied
cause: no kernel hides it
severity: warning
doc: Copy engines work beside the SMs, but only for pinned memory, and on another stream than the kernels'.
caveat: A pipeline still shows its first and last copy.
thresholds:
  min_share: {value: 0.1, why: A pipeline leaves about this much at its two ends.}
when: min(program__pinned_copy_time, program.bare_kernel_time) > min_share * program.elapsed
at_stake: min(program__pinned_copy_time, program.bare_kernel_time)
model: The shorter of the copy time and the kernel time can overlap the longer.
message: >-
  For {program__pinned_copy_time} the GPU only copied, mostly {program__pinned_copy_time:label}, and for {program.bare_kernel_time} it only computed.
advice: >-
  Cut the data into pieces, and give each piece's copies and kernels a stream of their own, so that one is copied while another is computed.
examples:
  - {given: {program__pinned_copy_time: 5000000, program.bare_kernel_time: 4000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__pinned_copy_time: 9000000, program.bare_kernel_time: 100000, program.elapsed: 10000000}, expect: clear}
