schema: 1
# What a rule with `per_launch` knows of one kind of launch in a trace: those of one kernel, shape, duration and origin.
# docs/remedies.md describes them. Libraries' closed kernels tell what they do only by their names.
roles:
  least_remedy: remedy.least_share
  managed_bytes: launch__managed_bytes
  is_fusible: program__is_fusible
  is_softmax: program__is_softmax
  is_layout_conversion: program__is_layout_conversion
  in_gemm: program__in_gemm
  in_attention_operator: program__in_attention_operator
metrics:
  program__$name:
    for_each:
      - {name: is_layout_conversion, title: Converts a layout, kernel: 'nchwToNhwc|nhwcToNchw', operator: '', doc: "It is one of cuDNN's conversions between NCHW and NHWC."}
      - {name: is_nchw_norm, title: Normalises NCHW, kernel: 'batch_norm_(?!.*channels_last)(transform_input|collect_statistics|backward)|cudnn::bn_[fb]w_\w*_1C11', operator: batch_norm, doc: It is a batch normalisation of a tensor with its channels first.}
      - name: is_fusible
        title: Can be fused
        kernel: 'at::native::.*(elementwise_kernel|reduce_kernel|SoftMax|layer_norm|batch_norm|RowwiseMoments|GammaBeta)|softmax_warp_|cudnn::bn_'
        operator: '^aten::(?!_foreach|index|embedding|scatter|gather|sort|nonzero|masked_select)'
        doc: It is one of PyTorch's elementwise, reducing or normalising kernels, which torch.compile joins.
      - {name: is_softmax, title: Softmax, kernel: 'softmax_warp_forward|SoftMaxForward', operator: '^aten::(_?softmax|_safe_softmax|.*attention.*)$', doc: It is a forward softmax.}
      - {name: is_explicit_copy, title: Casts or copies, kernel: 'copy_kernel_cuda', operator: '^aten::(to|_to_copy|type_as|contiguous|clone)$', doc: The program asked for a tensor in another type or layout.}
      - {name: is_unaligned_16_bit, title: Unaligned 16-bit GEMM, kernel: 'gemm_b?f16\w*_align[124]\b|_h\d+gemm\w*_align[124]\b', operator: '', doc: cuBLAS chose a kernel that loads fewer than 8 elements at once.}
      - {name: is_fp32_gemm, title: GEMM on the FMA pipe, kernel: 'sgemm|gemm_f32f32_f32f32_f32', operator: '', doc: It multiplies in FP32 without tensor cores.}
      - {name: is_older_attention, title: Attention for Ampere, kernel: 'flash::flash_(fwd|bwd_dq_dk_dv)|fmha_cutlass[FB]_b?f16', operator: attention, doc: It is FlashAttention-2 or the memory-efficient kernel.}
      - {name: in_gemm, title: In a GEMM operator, kernel: '', operator: '^aten::(linear|mm|addmm|bmm|baddbmm|matmul)$', doc: Its operator multiplies matrices.}
      - {name: in_attention_operator, title: In an attention operator, kernel: '', operator: 'scaled_dot_product', doc: Its operator is scaled_dot_product_attention.}
    title: $title
    doc: $doc
    kernel: $kernel
    operator: $operator
  program__work_$name:
    for_each:
      - {name: time, title: Time of one launch, unit: ns, doc: 'In the program, on average.'}
      - {name: replayed_time, title: Replayed time, unit: ns, doc: Of a launch of the same kernel and shape.}
      - {name: managed_bytes, title: Managed memory in reach, unit: byte, doc: Of a measured launch of the same kernel and shape.}
      - {name: flops, title: Operations of its GEMM, unit: FLOP, doc: "By the operator's shapes; 0 for a copy or cast in that operator, and outside one."}
      - {name: elements, title: Elements of its GEMM, unit: '', doc: Those of both operands and the result.}
      - {name: largest_input, title: Elements of its largest input, unit: '', doc: 'Of its operator, or 0. Its label is that shape.'}
      - {name: odd_size, title: Unaligned size, unit: '', doc: 'The largest size of its GEMM that is no multiple of 8, or 0. Its label is the tensor with that size.'}
      - {name: padded_size, title: Padded size, unit: '', doc: That size rounded up to a multiple of 8. Its label is the exact number.}
      - {name: fused_time, title: Time when fused, unit: ns, doc: "Its share of a kernel that does its whole chain of operators, and moves only the chain's inputs and its last result."}
      - {name: passed_bytes, title: Bytes passed to a neighbour, unit: byte, doc: 'Those that it writes and only the next kernel reads, element by element, or that it so reads from the one before. It needs the address probe.'}
      - {name: in_attention, title: Part of an unfused attention, unit: '', doc: '1 if it makes or uses the matrix of scores that a softmax between two GEMMs is given.'}
      - {name: feeds_gemm, title: Precedes a GEMM, unit: '', doc: 1 if the next kernel on its stream is a GEMM with an operand of as many elements.}
      - {name: is_backward, title: In the backward pass, unit: '', doc: 1 if autograd launched it.}
      - {name: count, title: Launches of its kind, unit: '', doc: In the chosen ranges.}
    title: $title
    doc: $doc
    unit: $unit
  program__has_layout_conversions: {title: The program converts layouts, doc: 1 if any launch in the chosen ranges does.}
  program__is_compiled: {title: The program uses torch.compile, doc: 1 if any launch in the chosen ranges comes from it.}
  remedy.least_share: {title: Smallest remedy, doc: Of the time on the GPU. Less is within the noise of one run., unit: share, value: 0.03}
  remedy.tensor_flops:
    title: Sustained rate of the tensor cores
    doc: With 16-bit operands and FP32 sums.
    unit: FLOP/s
    value: >-
      tensor.published_peak * if(device__is_geforce, 0.5, 1) * device__attribute_multiprocessor_count
      * min(1000 * device__attribute_clock_rate, chip.tensor_cycles)
  remedy.byte_time: {title: DRAM's time for one byte, doc: At the rate of a plain copy., unit: ns, value: 1e9 / (chip.dram_rate * model.dram_peak)}
  remedy.gemm_time:
    title: Time of an aligned 16-bit GEMM
    doc: On the tensor cores, or from DRAM if that is slower.
    unit: ns
    value: chip.start_time + max(1e9 * program__work_flops / (0.9 * chip.tensor_rate * remedy.tensor_flops), 2 * program__work_elements * remedy.byte_time)
