schema: 1
# The floor: the time that a well-written kernel would need for the same work. docs/estimates.md explains the model.
roles: {floor: duration.floor, headroom: headroom, recoverable: duration.recoverable, has_warning: launch__has_warning}
metrics:
  duration.floor:
    title: Floor
    doc: The time that a well-written kernel would need for the same work on this GPU. It is never above the duration.
    caveat: It keeps the algorithm and the precision, and assumes that the work can be spread over all SMs.
    unit: ns
    value: min(time.without_retries, duration.modelled_floor)
    steps: [duration.modelled_floor, needed.time, needed.time.*, needed.dram_bytes, needed.read_bound, needed.write_bound, needed.arithmetic_time]
  duration.modelled_floor:
    title: Floor by the model
    doc: The floor before it is capped at the duration. A kernel that beats the usable rates of the model takes less.
    unit: ns
    value: needed.time + chip.start_time
  headroom:
    title: Headroom
    doc: How many times faster the kernel could be. It is the duration over the floor, and at least 1.
    caveat: Well-tuned kernels have a headroom of up to 1.35. Waiting that the algorithm makes unavoidable, as for a chain of pointers, counts as headroom.
    unit: x
    value: duration / duration.floor
    steps: [duration.floor, needed.time, needed.time.*]
  duration.recoverable: {title: Time over the floor, doc: The duration less the floor., unit: ns, value: duration - duration.floor}

  launch__has_warning: {title: A rule warns, doc: 1 if the launch has a warning. Only the notes on the floor can use it.}
  needed.time: {title: Time for the needed work, doc: The time of the unit that the needed work keeps busy longest., unit: ns, largest: [needed.time.*]}
  needed.time.dram:
    title: moving its bytes through DRAM
    doc: At the rate of a plain copy.
    unit: ns
    first_supported: ['duration * floor.dram * needed.dram_bytes / max(dram.bytes, 1)', duration * floor.dram]
  needed.time.l2:
    title: moving its bytes through L2
    doc: Each distinct byte once, a little faster than L2 passes on what it must fetch from DRAM.
    unit: ns
    first_supported: ['duration * floor.l2 * min(1, 0.85 / l2.fetches)', 0 * needed.time.dram]
  needed.time.arithmetic:
    title: its arithmetic
    doc: At the usable rate of its busiest unit, which is lower for a GEMM.
    unit: ns
    first_supported:
      - if(needed.tensor_cores, 0, needed.arithmetic_time / if(product.on_fma_pipe, chip.product_rate, chip.arithmetic_rate))
      # If the code is not available, assume that a library kernel's work on the FMA pipe is a GEMM.
      - duration * max(sol.compute_pipes / chip.arithmetic_rate, launch__from_library * pipe.fma * min(sm.active, 1) / chip.product_rate) * lanes.working_efficiency
      - duration * sol.compute_pipes / chip.arithmetic_rate
  needed.time.tensor:
    title: its MMAs on the tensor cores
    doc: At the usable rate of the GPU's best instructions for its precision, with its other floating-point work added.
    caveat: A kernel whose code is not available is taken to use the best instructions.
    unit: ns
    first_supported:
      - >-
        if(product.on_tensor_cores,
           tensor.time_at_peak / tensor.usable_rate
             + needed.busy_time * compute.issue * max(0, work.needed_floating) / work.instructions / chip.tensor_rate,
           if(needed.tensor_cores, tensor.time_at_peak / tensor.usable_rate, 0))
      - tensor.time_at_peak / tensor.usable_rate + needed.busy_time / chip.tensor_rate * if(launch__from_library and pipe.tensor > 0.1, pipe.fma, 0)
  tensor.time_at_peak:
    title: Time at the tensor cores' peak
    doc: What the kernel's MMAs alone would take with the GPU's best instructions, at the measured clock.
    caveat: Inputs of 16 bits that the kernel widens to TF32 need half the time.
    unit: ns
    first_supported:
      - >-
        if(product.on_tensor_cores,
           needed.busy_time * pipe.tensor * if(work.tf32_mma > 0 and product.of_halves, 0.5, 1) * tensor.instruction_rate,
           if(needed.tensor_cores, 1e9 * product.operations / product.tensor_roof, 0))
      - needed.busy_time * pipe.tensor
  tensor.instruction_rate:
    title: Peak of the MMA instructions in use
    doc: As a share of the tensor cores' peak. On Hopper, mma.sync and WMMA reach two thirds of what wgmma does.
    unit: share
    value: if(work.warp_mma > 0 and work.warpgroup_mma == 0, chip.warp_mma_rate, 1)
  tensor.usable_rate:
    title: Usable rate of the tensor cores at this clock
    doc: A GPU lowers its clock when its tensor cores are busy, so a slow kernel's higher clock cannot be kept.
    unit: share
    value: min(chip.tensor_rate, chip.tensor_cycles / clock)
  needed.time.look_ups:
    title: its look-ups in shared memory
    doc: One wavefront per SM and cycle, at the usable rate of arithmetic.
    unit: ns
    first_supported: [1e9 * work.look_ups / (device__attribute_multiprocessor_count * clock) / chip.arithmetic_rate, 0 * needed.time.dram]
  floor.shows_tensor_time:
    title: The floor names the tensor time
    doc: 1 if the kernel has a GEMM that uses the tensor cores, or should.
    value: tensor.time_at_peak >= 100 and (product.on_tensor_cores or or_else(needed.tensor_cores, 0))
  needed.tensor_cores:
    title: The floor assumes tensor cores
    doc: 1 for a GEMM that leaves them idle, if its inputs have 16 bits or if it is Triton's, where one setting turns them on.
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

  needed.$way_bound_of_threads:
    for_each: &ways
      - {way: read, verb: loads, asked: loaded, reach: readable, unknown: loads, done: read}
      - {way: write, verb: stores, asked: stored, reach: writable, unknown: stores, done: written}
    title: Most distinct bytes in its threads' $verb
    doc: No more than the threads ask for, and than the address probe saw. Without the probe, no more than the allocations hold that the $verb point into.
    unit: byte
    first_supported:
      - min(work.$asked_bytes, footprint.$done)
      - min(work.$asked_bytes, or_else(launch__$reach_bytes, work.$asked_bytes))
  needed.$way_bound:
    for_each: *ways
    title: Most distinct bytes that it $verb
    doc: Those of its threads, and the tensors of its TMA descriptors. Where they are not known, L2's traffic.
    unit: byte
    first_supported:
      - >-
        if(work.$unknown_by_descriptor > 0,
           min(l2.bytes, needed.$way_bound_of_threads + or_else(launch__tma_$reach_bytes, l2.bytes)), needed.$way_bound_of_threads)
      - if(pipe.tensor > 0.1 or pipe.tex > 0, l2.bytes, 32 * smsp__sass_sectors_mem_global_ideal)
      - l2.bytes
  needed.dram_bytes:
    title: Needed DRAM bytes
    doc: What DRAM moved, but each distinct byte only once in each direction.
    caveat: Without the address probe, bytes that are read again cannot be told from new ones inside an allocation that is larger than the data.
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
  launch__tma_$reach_bytes:
    for_each: *ways
    title: Bytes within reach of its TMA $verb
    doc: The tensors of their descriptors, and the allocations that bulk copies point into.
    unit: byte
  launch__l2_evicted: {title: L2 evicted, doc: 1 if L2 was emptied before each pass.}

floor_notes:
  - when: duration.floor < duration and needed.time >= 10
    text: It assumes {needed.time} for {needed.time:label}, and {chip.start_time} to start and end.
  - {when: duration.floor < duration and needed.time < 10, text: 'It has next to no work, and assumes {chip.start_time} to start and end.'}
  - {when: duration.floor >= duration and needed.time >= chip.start_time, text: 'It is set by {needed.time:label}.'}
  - {when: duration.floor >= duration and needed.time < chip.start_time, text: It is set by the time to start and end.}
  - when: duration.modelled_floor > 1.005 * duration
    text: The model gives {duration.modelled_floor}, which the kernel beats, so the floor is set to its duration.
  - when: headroom > 1.35 and needed.time.dram >= needed.time and needed.time >= 10
    text: Those are {needed.dram_bytes}, at {chip.dram_rate} of DRAM's peak.
  - when: headroom > 1.35 and needed.time.arithmetic >= needed.time and work.needed > 0 and needed.time >= 10
    text: That is the arithmetic on the data as it is written, without indexing, with full warps and on all SMs.
  - when: floor.shows_tensor_time
    text: The tensor cores alone would need {tensor.time_at_peak} at their peak, and DRAM alone {needed.time.dram}.
  - when: needed.time > 1.15 * max(needed.time.dram, needed.time.l2) and needed.time > chip.start_time and needed.time.dram >= 100
          and not floor.shows_tensor_time
    text: DRAM alone would need {needed.time.dram}.
  - when: needed.time.dram >= needed.time and needed.write_bound > dram.bytes_written + 0.1 * dram.bytes + 1e6 and work.stored_bytes >= needed.write_bound
          and needed.write_bound < dram.bytes_written + device__attribute_l2_cache_size
    text: Of the {needed.write_bound} that it stores, only {dram.bytes_written} reach DRAM; the rest is still in L2 when it ends.
  - when: headroom > 1.35 and sol.highest < 0.6 and duration >= 5000
    text: The time above it goes into waiting or idle SMs.
  - when: headroom <= 1.35 and not launch__has_warning and max(needed.time.dram, needed.time.l2, chip.start_time) >= needed.time
    text: 'The kernel is near its floor: only moving fewer bytes, or fusing it with its neighbours, can gain much.'
  - when: headroom <= 1.35 and not launch__has_warning and max(needed.time.dram, needed.time.l2, chip.start_time) < needed.time
    text: The kernel is near its floor for the arithmetic as it is written; fewer or cheaper instructions would lower the floor itself.
