schema: 1
rule: older-attention
remedy: attention-backend
per_launch: true
title: Use cuDNN's attention
cause: an older attention kernel
doc: >-
  PyTorch's flash and memory-efficient kernels use mma.sync. From Hopper on, cuDNN's use the faster instructions of these GPUs.
caveat: >-
  cuDNN builds a kernel for each new shape, so it suits sequences of a few lengths.
thresholds:
  gain: {value: 0.4, why: "On an H200, cuDNN took 0.53 of the time of FlashAttention-2 for sequences of 4,096, and shorter ones gain less."}
  min_time: {value: 50000, why: "A shorter kernel is not bound by its MMA instructions."}
when: program__is_older_attention and device.compute_capability >= 90 and device.compute_capability < 120 and program__work_time > min_time
at_stake: gain * program__work_time
model: >-
  Assumes the gain that was measured on an H200.
message: >-
  scaled_dot_product_attention ran a kernel that was written for Ampere.
advice: >-
  Choose the cuDNN back end.
code:
  pytorch: |
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):  # torch.nn.attention
        out = scaled_dot_product_attention(q, k, v)
examples:
  - {given: {program__is_older_attention: 1, device.compute_capability: 90, program__work_time: 900000}, expect: fires}
  - {given: {program__is_older_attention: 1, device.compute_capability: 80, program__work_time: 900000}, expect: clear}
