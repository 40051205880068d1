schema: 1
rule: attention-fallback
remedy: attention-backend
per_launch: true
title: Let attention use a fused kernel
cause: attention's fallback
doc: >-
  If no fused kernel takes its arguments, scaled_dot_product_attention falls back to GEMM, softmax and GEMM.
caveat: >-
  FP16 and BF16 round more than FP32 does.
thresholds:
  fused_rate: {value: 0.5, why: "FlashAttention and cuDNN reach from 0.35 to 0.8 of the sustained rate of the tensor cores."}
when: program__work_in_attention and program__in_attention_operator and remedy.tensor_flops > 0
at_stake: program__work_time - 1e9 * program__work_flops / (fused_rate * remedy.tensor_flops)
model: >-
  Only the arithmetic of the GEMMs remains.
message: >-
  scaled_dot_product_attention ran its math back end, which stores the scores.
advice: >-
  Pass FP16 or BF16 tensors of four dimensions, with a head size that is a multiple of 8. With only the fused back ends allowed, PyTorch says what they refuse.
code:
  pytorch: |
    with sdpa_kernel([SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION]):  # torch.nn.attention
        out = scaled_dot_product_attention(q, k, v)
examples:
  - {given: {program__work_in_attention: 1, program__in_attention_operator: 1, remedy.tensor_flops: 1e14}, expect: fires}
  - {given: {program__work_in_attention: 1, program__in_attention_operator: 0}, expect: clear}
