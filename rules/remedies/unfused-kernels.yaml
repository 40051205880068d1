schema: 1
rule: unfused-kernels
remedy: fuse
per_launch: true
title: Fuse kernels that pass an array to each other
cause: a chain to fuse
doc: >-
  One kernel writes an array, and only the next one reads it, element by element. A fused kernel keeps each element in a register.
caveat: >-
  The array must still be written if the host, or a kernel that was not measured, reads it.
when: program__work_passed_bytes > 0
at_stake: min(program__work_passed_bytes * remedy.byte_time, program__work_time - chip.start_time / 2)
model: >-
  The bytes that are passed on are neither written nor read again.
message: >-
  Each launch moves {program__work_passed_bytes} only to take them from the kernel before it, or to hand them to the next.
advice: >-
  Do the work of these kernels in one, so that each thread keeps its element in a register.
code:
  cuda: |
    out[i] = second(first(in[i]));  // with each kernel's body as a __device__ function
  jax: |
    step = jax.jit(step)
examples:
  - {given: {program__work_passed_bytes: 1000000}, expect: fires}
  - {given: {program__work_passed_bytes: 0}, expect: clear}
