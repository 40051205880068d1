schema: 1
section: MemoryWorkloadAnalysis
title: Memory
doc: The traffic at each level of the memory system, and how well accesses use it.
order: 80
sets: [detailed, full]
groups:
  - metrics: [l1.bytes, l1.bandwidth, l1.hit_rate, l2.bytes, l2.bandwidth, l2.hit_rate, dram.bytes_read, dram.bytes_written,
              dram.bandwidth]
  - title: Global memory
    hide_zero: true
    metrics: [global_load.requests, global_load.sectors_per_request, global_store.requests, global_store.sectors_per_request,
              smsp__sass_sectors_mem_global, smsp__sass_sectors_mem_global_ideal, atomic.sectors, atomic.hottest_slice]
  - title: Local memory
    hide_zero: true
    metrics: [local_load.sectors, local_store.sectors, local.bytes]
  - title: Shared memory
    hide_zero: true
    metrics: [shared_load.instructions, shared_load.wavefronts, shared_store.wavefronts,
              smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared, smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal,
              shared_load.bank_conflicts, shared_store.bank_conflicts]
