schema: 1
rule: staged-operands
title: Operands are converted or transposed on their way to wgmma
cause: staging operands
severity: warning
doc: The main loop changes its operands before it writes them to shared memory, or writes them one element at a time.
caveat: Dequantising weights in the kernel is such a step too, and can be worth its cost for the bytes that it saves.
sections: [ComputeWorkloadAnalysis, SourceCounters]
symptom_of: [small-grid, narrow-accesses]
thresholds:
  min_share: {value: 0.2, why: 'One of two operands is at least this much. Less is usually a reduction or a change of layout.'}
  busy_tensor: {value: 0.6, why: 'With more, the staging is hidden.'}
  busy_dram: {value: 0.7, why: A kernel that DRAM limits gains nothing from simpler operands.}
when: pipe.tensor > 0.02 and pipe.tensor < busy_tensor and dram.throughput < busy_dram and pipeline.loop_mma > 0 and pipeline.staged_share > min_share
message: Threads write {pipeline.staged_share} of the operands to shared memory themselves, and the tensor cores are {pipe.tensor} busy.
advice: >-
  Store the operands in the type that the MMA uses, and copy them with TMA or 16-byte cp.async. wgmma can transpose only 16-bit
  types: TF32, FP8 and INT8 operands need k as their contiguous dimension.
advice_for:
  triton: >-
    Pass both operands of tl.dot in the type that it multiplies. For float32, FP8 and int8, make k the contiguous dimension of both,
    as with b.t().contiguous().t().
experiment: no-staging
estimate: 1 / remaining.with_large_tiles
model: Removes the staging and its traffic. The floor bounds the gain.
location: {metric: pipeline.staged_bytes}
examples:
  - {given: {pipe.tensor: 0.17, dram.throughput: 0.1, pipeline.loop_mma: 1e5, pipeline.staged_share: 0.5}, expect: fires, severity: warning}
  - {given: {pipe.tensor: 0.4, dram.throughput: 0.1, pipeline.loop_mma: 1e5, pipeline.staged_share: 0}, expect: clear}
