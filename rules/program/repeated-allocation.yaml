schema: 1
rule: repeated-allocation
title: The GPU waits while memory is allocated and freed
cause: allocating memory
severity: warning
doc: cudaMalloc maps pages and cudaFree waits for the GPU, so each takes from a tenth of a millisecond to several.
caveat: A program that is still growing its pool allocates too, so choose a range after the warm-up.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
  min_count: {value: 3, why: One or two allocations are more likely set-up than a part of each step.}
when: program__allocation_gap_count >= min_count and program__allocation_gap_time > min_share * program.elapsed
at_stake: program__allocation_gap_time
model: Counts the gaps of which these calls fill at least half.
message: >-
  The GPU was idle for {program__allocation_gap_time}, in {program__allocation_gap_count} gaps while the host managed memory, mostly {program__allocation_gap_time:label}.
advice: Allocate once, outside the loop, or take memory from a pool that keeps it.
remedy: allocator
code:
  pytorch: |
    # Remove torch.cuda.empty_cache() from the step. If sizes vary from step to step:
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
  jax: |
    os.environ.pop("XLA_PYTHON_CLIENT_ALLOCATOR", None)  # "platform" frees every array at once
  cuda: |
    uint64_t all = UINT64_MAX;  // then use cudaMallocAsync and cudaFreeAsync
    cudaDeviceGetDefaultMemPool(&pool, device);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all);
examples:
  - {given: {program__allocation_gap_count: 8, program__allocation_gap_time: 4000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__allocation_gap_count: 1, program__allocation_gap_time: 4000000, program.elapsed: 10000000}, expect: clear}
