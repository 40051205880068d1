schema: 1
experiment: larger-l1
title: with half the shared-memory carve-out
doc: Leaves room for half as many blocks' shared memory on an SM, so that L1 gets the rest.
cause: too small an L1
change: carve-out
carveout: 0.5 * occupancy.blocks * launch__shared_mem_per_block_allocated / device__attribute_max_shared_memory_per_multiprocessor
when: occupancy.blocks > 1 and occupancy.blocks * launch__shared_mem_per_block_allocated > 0.5 * device__attribute_max_shared_memory_per_multiprocessor and l2.fetches > 2
advice: Lower cudaFuncAttributePreferredSharedMemoryCarveout to half of what the kernel's blocks take now. It gave the same result.
