schema: 1
rule: warp-level-mma
title: The MMA instructions cannot reach the tensor cores' peak
cause: mma.sync in place of wgmma
severity: info
doc: The kernel multiplies with mma.sync or WMMA, on a GPU whose tensor cores are faster with warpgroup instructions.
caveat: Code with wgmma runs on Hopper alone, and means a rewrite of the kernel, so this never warns.
sections: [ComputeWorkloadAnalysis, SourceCounters]
thresholds:
  min_share: {value: 0.2, why: 'With the tensor cores idle for longer, something else sets the time.'}
when: pipe.tensor > min_share and tensor.instruction_rate < 1
message: >-
  It keeps the tensor cores {pipe.tensor} busy with mma.sync or WMMA, which reach {tensor.instruction_rate} of the rate of
  wgmma. The floor assumes wgmma.
advice: Use wgmma on tiles of 64 rows or more, as CUTLASS 3 and cuBLAS do, and compile for sm_90a.
advice_for:
  triton: Give tl.dot a first operand of 64 rows or more, and num_warps a multiple of 4, so that Triton uses wgmma.
  library: Choose an implementation that was written for Hopper. For attention, those are cuDNN's and FlashAttention-3.
basis: counted
takes: pipe.tensor * min(sm.active, 1) * (1 - tensor.instruction_rate)
location: {metric: work.warp_mma}
examples:
  - {given: {pipe.tensor: 0.55, tensor.instruction_rate: 0.667}, expect: fires, severity: info}
  - {given: {pipe.tensor: 0.55, tensor.instruction_rate: 1}, expect: clear}
  - {given: {pipe.tensor: 0.05, tensor.instruction_rate: 0.667}, expect: clear}
