schema: 1
rule: fp32-gemm
remedy: tf32
per_launch: true
title: Let FP32 GEMMs use the tensor cores
cause: FP32 without tensor cores
doc: >-
  PyTorch multiplies FP32 matrices on the FMA pipe unless it is allowed TF32.
caveat: >-
  TF32 keeps 10 of FP32's 23 mantissa bits of each operand, and BF16 keeps 7. Sums stay in FP32.
when: program__is_fp32_gemm and program__work_flops > 0 and device.compute_capability >= 80 and remedy.tensor_flops > 0
at_stake: program__work_time - 2 * remedy.gemm_time
model: >-
  TF32 has half the rate of FP16, and twice the bytes.
message: >-
  These GEMMs run in FP32 on the FMA pipe.
advice: >-
  Allow TF32. It rounds each operand to about three decimal digits, so check your results. torch.autocast with BF16 is twice as fast again, and rounds to two.
code:
  pytorch: |
    torch.set_float32_matmul_precision("high")
examples:
  - {given: {program__is_fp32_gemm: 1, program__work_flops: 1e9, device.compute_capability: 90, remedy.tensor_flops: 1e14}, expect: fires}
  - {given: {program__is_fp32_gemm: 1, program__work_flops: 1e9, device.compute_capability: 75}, expect: clear}
