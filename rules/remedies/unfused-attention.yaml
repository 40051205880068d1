schema: 1
rule: unfused-attention
remedy: attention
per_launch: true
title: Use fused attention
cause: unfused attention
doc: >-
  Attention that is written as GEMM, softmax and GEMM moves the whole matrix of scores through memory several times. A fused kernel never stores it.
caveat: >-
  The fused kernels need FP16 or BF16, and do not return the attention weights.
thresholds:
  fused_rate: {value: 0.5, why: "FlashAttention and cuDNN reach from 0.35 to 0.8 of the sustained rate of the tensor cores."}
when: program__work_in_attention and not program__in_attention_operator and remedy.tensor_flops > 0
at_stake: program__work_time - 1e9 * program__work_flops / (fused_rate * remedy.tensor_flops)
model: >-
  Only the arithmetic of the GEMMs remains, in the backward pass too.
message: >-
  The attention scores, a tensor of {program__work_largest_input:label}, are written to memory and read back.
advice: >-
  Replace the GEMMs, the mask and the softmax by one call. Give is_causal=True in place of a triangular mask.
code:
  pytorch: |
    out = torch.nn.functional.scaled_dot_product_attention(q, k, v, attn_mask=None, is_causal=...)
examples:
  - {given: {program__work_in_attention: 1, program__in_attention_operator: 0, remedy.tensor_flops: 1e14}, expect: fires}
  - {given: {program__work_in_attention: 0}, expect: clear}
