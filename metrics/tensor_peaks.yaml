# The peak rates of one SM's tensor cores, per cycle. tests/unit/chip_peaks_test.cpp compares them with NVIDIA's
# published figures.
schema: 1
metrics:
  device__is_geforce: {title: GeForce, doc: '1 for a GeForce, whose tensor cores accumulate in FP32 at half rate.'}
  device__has_tensor_cores: {title: Has tensor cores, doc: 0 for TU116 and TU117.}
  device.compute_capability:
    title: Compute capability
    doc: Ten times the major number plus the minor one, as in sm_90.
    value: 10 * device__attribute_compute_capability_major + device__attribute_compute_capability_minor
  tensor.published_peak:
    title: Published FP16 peak per SM and cycle
    doc: For dense matrices and FP16 sums, from NVIDIA's figures for this architecture; 0 where none is known.
    caveat: A few models of an architecture, such as the L40 and the H20, are sold with less.
    unit: FLOP/cycle
    value: >-
      if(device.compute_capability == 80, 2048, if(device.compute_capability == 90, 4096, if(device.compute_capability == 100, 8192,
      if(device.compute_capability == 75 or device.compute_capability == 86 or device.compute_capability == 89
         or device.compute_capability == 120, 1024, 0))))
  tensor.$tensor.is_halved:
    for_each: [{tensor: tensor_fp16, path: fp16, until: 1000}, {tensor: fp8, path: fp8, until: 120}]
    title: $tensor at half rate
    doc: 1 on a GeForce, unless the kernel is known to accumulate in FP16. From compute capability 12.0, block-scaled MMA does FP8 at the full rate.
    first_supported:
      - device__is_geforce and device.compute_capability < $until and sm__ops_path_tensor_src_$path_dst_fp16.sum == 0
      - device__is_geforce and device.compute_capability < $until

  # The peak of a counter without sparsity_off is that of sparse matrices, twice the dense one.
  tensor.$tensor.counted_peak:
    for_each:
      - {tensor: tensor_fp16, hopper: op_hgmma_src_fp16, usual: src_fp16_dst_fp16, gb100: op_utchmma_src_fp16_dst_fp16, gb202: op_hmma_src_fp16_dst_fp16}
      - {tensor: bf16, hopper: op_hgmma_src_bf16_dst_fp32, usual: src_bf16_dst_fp32, gb100: op_utchmma_src_bf16_dst_fp32, gb202: op_hmma_src_bf16_dst_fp32}
      - {tensor: tf32, hopper: op_hgmma_src_tf32_dst_fp32, usual: src_tf32_dst_fp32, gb100: op_utchmma_src_tf32_dst_fp32, gb202: op_hmma_src_tf32_dst_fp32}
      - {tensor: int8, hopper: op_igmma_src_int8, usual: src_int8, gb100: op_utcimma_src_int8, gb202: op_imma_src_int8}
    title: CUPTI's dense $tensor peak
    doc: The peak of the chip's counter for dense matrices.
    unit: FLOP/cycle
    first_supported:
      - sm__ops_path_tensor_$hopper_sparsity_off.avg.peak_sustained
      - sm__ops_path_tensor_$usual_sparsity_off.avg.peak_sustained
      - sm__ops_path_tensor_$gb100_sparsity_off.avg.peak_sustained
      - sm__ops_path_tensor_$gb202_sparsity_off.avg.peak_sustained
  tensor.fp8.counted_peak:
    title: CUPTI's dense fp8 peak
    doc: The peak of the chip's counter for dense matrices.
    unit: FLOP/cycle
    first_supported:
      - sm__ops_path_tensor_src_fp8_sparsity_off.avg.peak_sustained
      - sm__ops_path_tensor_src_fp8_dst_fp16_sparsity_off.avg.peak_sustained
      - sm__ops_path_tensor_op_utcqmma_src_fp4_fp6_fp8_dst_fp16_sparsity_off.avg.peak_sustained
  tensor.fp4.counted_peak:
    title: CUPTI's dense fp4 peak
    doc: The peak of the chip's counter for dense matrices.
    unit: FLOP/cycle
    first_supported:
      - sm__ops_path_tensor_src_fp4_dst_fp32_sparsity_off.avg.peak_sustained
      - if(device__attribute_compute_capability_major < 10, sm__ops_path_tensor_src_fp4_dst_fp32_sparsity_off.avg.peak_sustained,
           sm__ops_path_tensor_op_utcomma_src_fp4_dst_fp32_sparsity_off.avg.peak_sustained)

  # Turing has no sparsity mode, and therefore no sparsity_off counters.
  roofline.$tensor.per_sm_cycle:
    for_each:
      - {tensor: tensor_fp16, title: Tensor FP16, times: 'if(tensor.tensor_fp16.is_halved, 0.5, 1)', on_turing: 1}
      - {tensor: bf16, title: Tensor BF16, times: 'if(device__is_geforce, 0.5, 1)', on_turing: 0}
      - {tensor: tf32, title: Tensor TF32, times: 'if(device__is_geforce, 0.25, 0.5)', on_turing: 0}
      - {tensor: int8, title: Tensor INT8, times: 2, on_turing: 1}
      - {tensor: fp8, title: Tensor FP8, times: 'if(tensor.fp8.is_halved, 1, 2)', on_turing: 0}
      - {tensor: fp4, title: Tensor FP4, times: 4, on_turing: 0}
    title: $title peak per SM and cycle
    doc: What one SM's tensor cores can do in a cycle with dense matrices. It is CUPTI's peak, or NVIDIA's published one if that is lower.
    caveat: On Hopper only warpgroup MMA reaches it; mma.sync and WMMA stop at about two thirds.
    unit: FLOP/cycle
    value: >-
      if(device.compute_capability == 75 and device__has_tensor_cores and $on_turing == 1, tensor.published_peak * $times,
      min(tensor.$tensor.counted_peak, if(tensor.published_peak > 0, tensor.published_peak * $times, tensor.$tensor.counted_peak)))
  roofline.tensor_fp64.per_sm_cycle:
    title: Tensor FP64 peak per SM and cycle
    doc: What one SM's tensor cores can do in a cycle.
    unit: FLOP/cycle
    value: sm__ops_path_tensor_src_fp64.avg.peak_sustained
