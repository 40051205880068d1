schema: 1
# The floor: the time that a well-written kernel would need for the same work. docs/estimates.md explains the model.
roles: {floor: duration.floor, headroom: headroom, recoverable: duration.recoverable}
metrics:
  duration.floor:
    title: Floor
    doc: What a well-written kernel would need for this job on this GPU. It is never above the duration.
    caveat: It keeps the algorithm and the precision, and assumes that the work can be spread over all SMs.
    unit: ns
    value: min(duration, needed.time + needed.start_time)
    steps: [needed.time, needed.time.*, needed.dram_bytes, needed.read_bound, needed.write_bound, needed.arithmetic_time]
  headroom:
    title: Headroom
    doc: How many times faster the kernel could be. It is the duration over the floor, and at least 1.
    caveat: Tuned kernels read up to 1.35. Waiting that the algorithm makes unavoidable, as for a chain of pointers, counts as headroom.
    unit: x
    value: duration / duration.floor
    steps: [duration.floor, needed.time, needed.time.*]
  duration.recoverable: {title: Time over the floor, doc: The duration less the floor., unit: ns, value: duration - duration.floor}

  needed.start_time: {title: Time to start and end, doc: In this the GPU fills and drains. No fix removes it., unit: ns, value: 2500}
  needed.time: {title: Time for the job, doc: That of the unit which the needed work keeps busy longest., unit: ns, largest: [needed.time.*]}
  needed.time.dram:
    title: moving its bytes through DRAM
    doc: At 88% of DRAM's peak, which a plain copy reaches.
    unit: ns
    first_supported: ['duration * floor.dram * needed.dram_bytes / max(dram.bytes, 1)', duration * floor.dram]
  needed.time.l2:
    title: moving its bytes through L2
    doc: Each distinct byte once, a little faster than L2 passes on what it must fetch from DRAM.
    unit: ns
    first_supported: ['duration * floor.l2 * min(1, 0.85 / l2.fetches)', 0 * needed.time.dram]
  needed.time.arithmetic:
    title: its arithmetic
    doc: At 90% of the peak of its busiest unit; 75% for a matrix product, whose operands must be loaded too.
    unit: ns
    first_supported:
      - if(needed.tensor_cores, 0, needed.arithmetic_time / if(product.on_fma_pipe, 0.75, 0.9))
      # If the code is not available, assume that a library kernel's work on the FMA pipe is a GEMM.
      - duration * max(sol.compute_pipes / 0.9, launch__from_library * pipe.fma * min(sm.active, 1) / 0.75) * lanes.working_efficiency
      - duration * sol.compute_pipes / 0.9
  needed.time.tensor:
    title: its matrix products on the tensor cores
    doc: At 80% of the peak of the instructions that it uses, with its other floating-point work added.
    caveat: Inputs of 16 bits that it widens to TF32 need half the time. On Hopper, larger tiles let Triton use warpgroup instructions, which take three quarters of the time.
    unit: ns
    first_supported:
      - >-
        if(product.on_tensor_cores,
           needed.busy_time / 0.8 * (compute.issue * max(0, work.needed_floating) / work.instructions
             + pipe.tensor * if(work.tf32_mma > 0 and product.of_halves, 0.5, 1)
                           * if(launch__from_triton and device__attribute_compute_capability_major == 9 and work.warp_mma > 0, 0.75, 1)),
           if(needed.tensor_cores, product.tensor_time, 0))
      - needed.busy_time / 0.8 * (pipe.tensor + if(launch__from_library and pipe.tensor > 0.1, pipe.fma, 0))
  needed.time.look_ups:
    title: its look-ups in shared memory
    doc: One wavefront an SM and cycle, at 90% of that peak.
    unit: ns
    first_supported: [1e9 * work.look_ups / (device__attribute_multiprocessor_count * clock) / 0.9, 0 * needed.time.dram]
  needed.tensor_cores:
    title: The floor assumes tensor cores
    doc: 1 for a product that leaves them idle, if its inputs have 16 bits or if it is Triton's, where one setting turns them on.
    value: product.on_fma_pipe and (product.of_halves or launch__from_triton) and product.tensor_roof > 0

  needed.busy_time: {title: Active time of an average SM, doc: What a unit's use is a share of., unit: ns, value: 'duration * min(sm.active, 1)'}
  needed.arithmetic_time:
    title: Time for the needed arithmetic at peak
    doc: The use of the issue slots and of each pipe, times the part of their instructions that is needed; the largest of these.
    caveat: A kernel that converts between float and double is taken to need only float.
    unit: ns
    value: >-
      needed.busy_time * max(compute.issue * work.needed_share,
        pipe.fma * work.needed_on_fma / max(work.on_fma, 1), pipe.alu * work.needed_on_alu / max(work.on_alu, 1),
        pipe.xu * work.needed_on_xu / max(work.on_xu, 1),
        if(source__executed_double_conversion > 0, 0, pipe.fp64 * work.needed_on_fp64 / max(work.on_fp64, 1)))
  sol.compute_pipes:
    title: Use of the arithmetic pipes
    doc: That of the busiest one over the whole duration.
    unit: share
    value: max(pipe.fma, pipe.alu, pipe.xu, pipe.fp64) * min(sm.active, 1)

  needed.$way_bound:
    for_each:
      - {way: read, verb: loads, asked: loaded, reach: readable, unknown: loads}
      - {way: write, verb: stores, asked: stored, reach: writable, unknown: stores}
    title: Most distinct bytes that it $verb
    doc: No more than its threads ask for, and than the allocations hold that its $verb point into. Where neither is known, L2's traffic.
    unit: byte
    first_supported:
      - if(work.$unknown_by_descriptor > 0, l2.bytes, min(work.$asked_bytes, or_else(launch__$reach_bytes, work.$asked_bytes)))
      - if(pipe.tensor > 0.1 or pipe.tex > 0, l2.bytes, 32 * smsp__sass_sectors_mem_global_ideal)
      - l2.bytes
  needed.dram_bytes:
    title: Needed DRAM bytes
    doc: What DRAM moved, but each distinct byte only once in each direction.
    caveat: Bytes that are read again cannot be told from new ones inside an allocation that is larger than the data.
    unit: byte
    value: min(dram.bytes_read, needed.read_bound) + min(dram.bytes_written, needed.write_bound)
  needed.distinct_bytes:
    title: Distinct bytes
    doc: The same, with what L2 can hold of the results, and of the inputs if it was not evicted.
    unit: byte
    value: >-
      min(dram.bytes_read + if(launch__l2_evicted, 0, device__attribute_l2_cache_size), needed.read_bound)
      + min(dram.bytes_written + device__attribute_l2_cache_size, needed.write_bound)
  dram.fetches: {title: DRAM traffic over the needed, doc: 1 if every byte passes once., unit: x, value: 'dram.bytes / max(needed.dram_bytes, 1)'}
  l2.fetches:
    title: L2 traffic over the needed
    doc: About 1 if every byte passes once. Half of all requests cross between L2's partitions, and count twice.
    unit: x
    value: max(l2.bytes, 1) / max(1.5 * needed.distinct_bytes, 1)
  launch__readable_bytes: {title: Bytes within reach of its loads, unit: byte, doc: From each argument that a load's address comes from to the end of its allocation.}
  launch__writable_bytes: {title: Bytes within reach of its stores, unit: byte, doc: From each argument that a store's address comes from to the end of its allocation.}
  launch__l2_evicted: {title: L2 evicted, doc: 1 if L2 was emptied before each pass.}

floor_notes:
  - {when: duration.floor < duration, text: 'It assumes {needed.time} for {needed.time:label}, and {needed.start_time} to start and end.'}
  - {when: duration.floor >= duration, text: 'It is set by {needed.time:label}.'}
  - when: headroom > 1.35 and needed.time.dram >= needed.time and needed.dram_bytes > 0
    text: Those are {needed.dram_bytes}, at 88% of DRAM's peak.
  - when: headroom > 1.35 and needed.time.arithmetic >= needed.time and work.needed > 0
    text: That is the arithmetic on the data as it is written, without indexing, with full warps and on all SMs.
  - when: headroom <= 1.35 and max(needed.time.dram, needed.time.l2, needed.start_time) >= needed.time
    text: 'The kernel is near its floor: only moving fewer bytes, or fusing it with its neighbours, can gain much.'
  - when: headroom <= 1.35 and max(needed.time.dram, needed.time.l2, needed.start_time) < needed.time
    text: 'The kernel is near its floor: only less arithmetic, a lower precision, or fusing it with its neighbours can gain much.'
