schema: 1
rule: exposed-epilogue
title: The tensor cores wait while the results are stored
cause: the epilogue
severity: warning
doc: One block fits on an SM, and its multiplying warps store the results themselves, so nothing multiplies meanwhile.
sections: [ComputeWorkloadAnalysis, SourceCounters]
symptom_of: [small-grid]
thresholds:
  min_share: {value: 0.1, why: A shorter epilogue is not worth a second set of accumulators.}
when: pipe.tensor > 0.05 and occupancy.blocks == 1 and pipeline.loop_mma > 0 and pipeline.epilogue_share > min_share
message: With one block on each SM, nothing overlaps the epilogue's stores, and the tensor cores are {pipe.tensor} busy.
advice: >-
  Write the results to shared memory and store them with TMA, in a persistent kernel that goes on with its next tile. Or let two
  warpgroups work on different tiles, or two blocks fit on an SM.
advice_for:
  triton: Store through a tensor descriptor in a persistent kernel, or use tiles small enough that two programs fit on an SM.
experiment: no-stores
estimate: 1 / max(1 - pipeline.epilogue_share, remaining.with_busy_tensor_cores)
model: Removes the time of the stores. The MMAs and the memory traffic bound the gain.
location: {metric: pipeline.epilogue_sectors}
examples:
  - {given: {pipe.tensor: 0.57, occupancy.blocks: 1, pipeline.loop_mma: 1e5, pipeline.epilogue_share: 0.17}, expect: fires, severity: warning}
  - {given: {pipe.tensor: 0.57, occupancy.blocks: 2}, expect: clear}
