schema: 1
rule: page-faults
remedy: prefetch
per_launch: true
title: Prefetch managed memory
cause: page faults
doc: >-
  A kernel that touches managed memory which is on the host stops at each page until the driver has moved it. A replay finds the pages on the GPU.
caveat: >-
  The pages still have to cross the bus. If the host need not touch them between launches, all of the time is saved.
thresholds:
  min_ratio: {value: 3, why: "Caches and clocks alone do not make a kernel this much slower than its replay."}
  min_delay: {value: 50000, why: "One batch of page faults takes about this many nanoseconds."}
  prefetched_share: {value: 0.25, why: "On an H200, prefetching and running took 0.21 of the time of faulting."}
when: program__work_managed_bytes > 0 and program__work_time > min_ratio * program__work_replayed_time + min_delay
at_stake: (program__work_time - program__work_replayed_time) * (1 - prefetched_share)
model: >-
  The pages move in bulk before the launch.
message: >-
  A launch takes {program__work_time} in the program and {program__work_replayed_time} when replayed, and uses {program__work_managed_bytes} of managed memory: it waits for page faults.
advice: >-
  Prefetch the array before the launch, or keep the host from touching it in between.
code:
  cuda: |
    cudaMemLocation gpu;
    gpu.type = cudaMemLocationTypeDevice, gpu.id = device;
    cudaMemPrefetchAsync(array, bytes, gpu, 0, stream);
examples:
  - {given: {program__work_managed_bytes: 3e7, program__work_time: 5e6, program__work_replayed_time: 20000}, expect: fires}
  - {given: {program__work_managed_bytes: 3e7, program__work_time: 22000, program__work_replayed_time: 20000}, expect: clear}
