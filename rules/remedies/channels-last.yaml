schema: 1
rule: channels-last
remedy: channels-last
per_launch: true
title: Keep images with their channels last
cause: layout conversions
doc: >-
  Tensor cores convolve NHWC, so cuDNN converts an NCHW input before each convolution, and the result back after it.
caveat: >-
  An operator that does not support channels_last converts the tensor back.
thresholds:
  norm_gain: {value: 0.3, why: "On an H200, batch normalisation took from 0.6 to 0.95 of its NCHW time in NHWC."}
when: program__is_layout_conversion or (program__is_nchw_norm and program__has_layout_conversions)
at_stake: program__work_time * if(program__is_layout_conversion, 1, norm_gain)
model: >-
  The conversions go away, and batch normalisation gets faster.
message: >-
  cuDNN converts tensors between NCHW and NHWC around its convolutions.
advice: >-
  Convert the model and its input once. Shapes and indexing stay as they are.
code:
  pytorch: |
    model = model.to(memory_format=torch.channels_last)
    images = images.to(memory_format=torch.channels_last)
  jax: |
    jax.lax.conv_general_dilated(images, weights, ..., dimension_numbers=("NHWC", "HWIO", "NHWC"))
  cuda: |
    cudnnSetTensor4dDescriptor(descriptor, CUDNN_TENSOR_NHWC, type, n, c, h, w);
examples:
  - {given: {program__is_layout_conversion: 1}, expect: fires}
  - {given: {program__is_layout_conversion: 0, program__is_nchw_norm: 1, program__has_layout_conversions: 0}, expect: clear}
