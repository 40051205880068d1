schema: 1
rule: unaligned-gemm
remedy: pad
per_launch: true
title: Pad a dimension to a multiple of 8
cause: an unaligned size
doc: >-
  The fast GEMM kernels load 16 bytes at once, so each row must start at a multiple of 8 FP16 or BF16 elements.
caveat: >-
  Extra logits must be cut off or masked before a softmax.
when: program__is_unaligned_16_bit and program__work_odd_size > 0 and remedy.tensor_flops > 0
at_stake: program__work_time - remedy.gemm_time
model: >-
  The padded GEMM runs at nine tenths of cuBLAS's best rate, or at that of DRAM.
message: >-
  {program__work_odd_size:label}, which is no multiple of 8, so cuBLAS falls back to a slow kernel.
advice: >-
  Pad that dimension to {program__work_padded_size:label}, with zeros. A multiple of 64 or 128 is as good or better.
code:
  pytorch: |
    size = {program__work_padded_size:label}  # where the layer or tensor is made, as in nn.Linear(width, size)
examples:
  - {given: {program__is_unaligned_16_bit: 1, program__work_odd_size: 32003, remedy.tensor_flops: 1e14}, expect: fires}
  - {given: {program__is_unaligned_16_bit: 0, program__work_odd_size: 32003}, expect: clear}
