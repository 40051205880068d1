schema: 1
rule: many-tiny-kernels
title: Many kernels do little more than start and end
cause: tiny kernels
severity: warning
doc: Each kernel takes a microsecond or two to start and end, whatever it does, and also in a graph.
caveat: Kernels that need the whole result of the one before cannot be fused.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
  min_count: {value: 20, why: Fusing fewer saves a few dozen microseconds.}
  remaining: {value: 0.25, why: Fusion usually leaves one kernel for a few.}
when: program__tiny_kernel_count >= min_count and program__tiny_kernel_time > min_share * program.elapsed
at_stake: program__tiny_kernel_time * (1 - remaining)
model: Assumes that every four tiny kernels are fused into one.
message: >-
  {program__tiny_kernel_count} of the {program__launch_count} launches take under {program.tiny_kernel} each, and {program__tiny_kernel_time} together.
advice: >-
  Fuse neighbours, or handle many small inputs in one launch. In PyTorch, use torch.compile, and fused=True for the optimiser.
examples:
  - {given: {program__tiny_kernel_count: 900, program__tiny_kernel_time: 1500000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__tiny_kernel_count: 3, program__tiny_kernel_time: 5000, program.elapsed: 10000}, expect: clear}
