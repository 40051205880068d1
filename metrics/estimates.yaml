schema: 1
# The models behind `estimated_speedup`; docs/estimates.md explains them. Each works in fractions of the kernel's
# measured duration.
roles: {least_gain: estimate.least_gain, least_speedup: estimate.least_speedup,
        least_library_speedup: estimate.least_library_speedup, least_measured_speedup: estimate.least_measured_speedup}
metrics:
  estimate.least_gain: {title: Least gain of a warning, doc: A built-in finding that would save less is a note., unit: ns, value: 2000}
  estimate.least_speedup:
    title: Least speed-up of a warning
    doc: A built-in finding that promises less is within the error of its model, and is a note.
    unit: x
    value: 1.15
  estimate.least_measured_speedup:
    title: Least measured speed-up of a warning
    doc: A finding whose experiment gains less is a note.
    unit: x
    value: 1.1
  estimate.least_library_speedup:
    title: Least speed-up of a warning about a library's kernel
    doc: Its caller can change only the shape, type or layout, which the models see less well than a change of code.
    unit: x
    value: 1.5

  floor.$name:
    for_each:
      - {name: dram, title: DRAM, use: dram.throughput / chip.dram_rate, rate: the rate of a plain copy}
      - {name: l2, title: L2, use: l2.throughput / chip.l2_rate, rate: the rate of a plain copy}
      - {name: l1, title: L1 and shared memory, use: 'l1.throughput * min(sm.active, 1)', rate: its peak}
      - {name: issue, title: instruction issue, use: 'compute.issue * min(sm.active, 1)', rate: its peak}
      - {name: compute, title: the busiest compute unit, use: sol.compute, rate: its peak}
    title: Time needed by $title
    doc: The share of the duration that $title would take for its present work, on all SMs and at $rate.
    unit: share
    may_exceed_one: true
    value: $use
  floor.memory:
    title: Time needed by memory
    doc: No change that keeps the kernel's memory traffic can take it below this share of its duration.
    unit: share
    may_exceed_one: true
    value: max(floor.dram, floor.l2, floor.l1)
  floor.all:
    title: Time needed by the busiest unit
    doc: No change that keeps the kernel's instructions and traffic can take it below this share of its duration.
    unit: share
    may_exceed_one: true
    value: max(floor.memory, floor.compute)
  floor.launch:
    title: Time needed to start and end
    doc: The time in which the GPU fills and drains, as a share of the duration. No fix removes them.
    unit: share
    may_exceed_one: true
    value: chip.start_time / duration
  floor.blocks:
    title: Time needed to start the blocks
    doc: The share of the duration that it takes to start the grid's blocks.
    unit: share
    may_exceed_one: true
    value: chip.block_start_time * launch__grid_size / duration
  floor.short_threads:
    title: Time needed by so many threads
    doc: The share of the duration that it takes to start the blocks, or for every warp to wait once for memory at full occupancy.
    unit: share
    may_exceed_one: true
    value: >-
      max(floor.blocks, if(global_load.requests > 0, chip.memory_latency / duration, 0) * launch__grid_size * occupancy.warps_per_block
                        / (occupancy.warp_slots * device__attribute_multiprocessor_count))
  floor.$part:
    for_each:
      - part: job  # A fix of something else keeps the kernel's MMA instructions, unless Triton chooses them anew.
        title: the needed work
        time: max(needed.time, needed.time.tensor / if(launch__from_triton, 1, or_else(tensor.instruction_rate, 1)))
      - {part: needed_dram, title: the needed DRAM bytes, time: needed.time.dram}
      - {part: arithmetic, title: the needed arithmetic, time: 'needed.arithmetic_time / if(product.on_fma_pipe, chip.product_rate, chip.arithmetic_rate)'}
    title: Time needed by $title
    doc: As a share of the duration.
    unit: share
    may_exceed_one: true
    value: $time / duration
  floor.sustained_compute:
    title: Time needed by compute at a rate that can be kept up
    doc: With memory traffic to wait for, the busiest compute unit stays below its peak.
    unit: share
    may_exceed_one: true
    value: floor.compute / chip.mixed_rate

  remaining.$name:
    for_each:
      - name: without_long_stalls
        title: with load latency hidden
        time: max(1 - stall.long_scoreboard - stall.wait, floor.all)
      - name: without_short_stalls
        title: with short latencies hidden
        time: max(1 - stall.short_scoreboard - stall.wait, floor.all)
      - name: without_dependencies
        title: with fixed latencies hidden
        time: max(1 - stall.wait, floor.all)
      - name: without_barriers
        title: without waiting at barriers
        time: max(1 - stall.barrier, floor.all)
      - name: without_fetch_stalls
        title: without instruction cache misses
        time: max(1 - stall.no_instruction, floor.all)
      - name: at_full_occupancy
        title: at full occupancy
        time: max(occupancy.theoretical, floor.all, if(launch__occupancy_limit_blocks > occupancy.blocks, floor.blocks, 0))
      - name: with_fewer_registers
        title: with registers no longer limiting occupancy
        time: >-
          max(occupancy.blocks / min(launch__occupancy_limit_shared_mem, launch__occupancy_limit_warps,
                                     launch__occupancy_limit_blocks), floor.all, floor.blocks)
      - name: on_all_sms
        title: with the work spread over all SMs
        time: max(sm.active, floor.all)
      - name: with_full_grid
        title: with blocks for every slot of every SM
        time: max(sm.active * min(1, occupancy.achieved / occupancy.theoretical), floor.all)
      - name: with_full_warps
        title: with full warps
        time: >-
          max(max(occupancy.achieved, floor.compute, floor.l1) * lanes.launched / device__attribute_warp_size,
              floor.dram, floor.l2)
      - name: without_divergence
        title: without divergence
        time: max(lanes.working / lanes.launched, floor.dram, floor.l2)
      - name: without_conflicts
        title: without bank conflicts
        time: >-
          max(floor.l1 - shared.conflict_time, floor.dram, floor.l2, floor.sustained_compute,
              if(sm.active < 0.6, 1 - shared.conflict_time / sm.active, 0))
      - name: coalesced
        title: with coalesced accesses
        time: >-
          max(floor.job, floor.l1 / global.sectors_over_ideal / if(global.sectors_over_ideal > 4, 2, 1), floor.sustained_compute)
      - name: without_local
        title: without local memory
        time: >-
          max(floor.needed_dram, max(floor.l1, floor.l2) * (1 - local.traffic_share), compute.issue * (1 - mix.local))
      - name: with_uniform_constants
        title: with uniform constant reads
        time: max(1 - stall.short_scoreboard - stall.mio_throttle, floor.job, floor.issue)
      - name: without_fences
        title: without fences
        time: max(1 - stall.membar, floor.job)
      - name: without_retries
        title: without retries
        time: max(1 - work.retry_share, floor.job)
      - name: without_contention
        title: with few atomics
        time: floor.all
      - name: with_wide_accesses
        title: with 16-byte accesses
        time: max(source__global_access_width / 16, floor.dram)
      - name: with_fewer_loads
        title: with a quarter of the loads
        time: max(floor.l1 / 4, floor.issue * (1 - 0.75 * (mix.global + mix.shared)), floor.dram, floor.l2)
      - name: in_float
        title: in single precision
        time: >-
          max(floor.issue * (1 - (source__executed_double_conversion + work.double_routines) / work.instructions), floor.memory)
      - name: with_longer_threads
        title: with more work for each thread
        time: max(floor.job, floor.issue * (work.needed_share + (1 - work.needed_share) / 8) / chip.mixed_rate)
      - name: with_register_tiles
        title: with several results in each thread
        time: max(floor.arithmetic, floor.l1 / 8, floor.needed_dram)
      - name: with_large_tiles
        title: with tiles that fetch little twice
        time: max(floor.job, floor.arithmetic)
      - name: with_one_pass
        title: with one pass through DRAM
        time: max(floor.job, floor.sustained_compute)
      - name: with_one_reduction
        title: with one reduction across lanes
        time: max(floor.job, floor.issue * (work.needed_share + (1 - work.needed_share - work.lane_step_share) / 4) / chip.mixed_rate)
      - name: without_serial_work
        title: with the lone thread's work shared
        time: max(floor.job, floor.issue * (1 - work.alone_share) / chip.mixed_rate)
      - name: on_tensor_cores
        title: on the tensor cores
        time: product.tensor_duration / duration - floor.launch
      - name: with_loads_in_flight
        title: with enough loads in flight
        time: max(floor.memory, floor.sustained_compute)
    title: Time left $title
    doc: The share of its duration that the kernel is estimated to take $title.
    caveat: It comes from a model, which assumes that the fix is complete and adds no work.
    unit: share
    may_exceed_one: true
    value: min(1, $time + floor.launch)

  remaining.without_$name:
    for_each:
      - {name: division, title: dividing indices, share: work.index_division_share}
      - {name: wide_indices, title: 64-bit indices, share: work.wide_index_share}
      - {name: routines, title: accurate math routines, share: work.routines_share}
      - {name: unfused, title: unfused multiplications, share: arithmetic.unfused_share}
      - {name: unpacking, title: unpacking, share: work.unpacking_share}
      - {name: exp_scaling, title: the scaling around exp2, share: work.exp_scaling_share}
      - {name: tree, title: the reduction tree, share: work.tree_share}
      - {name: mask, title: the mask, share: work.masking_share}
    title: Time left without $title
    doc: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
    unit: share
    may_exceed_one: true
    value: min(1, max(1 - $share * time.instructions, max(floor.memory, floor.short_threads) + floor.launch))

  arithmetic.unfused_share:
    title: Unfused multiplications
    doc: The share of executed instructions that are multiplications which a fused multiply-add would absorb.
    unit: share
    value: source__executed_unfused_multiply / smsp__sass_inst_executed
  global.sectors_per_request:
    title: Sectors per global access
    doc: How many 32-byte sectors one warp-wide load or store touches.
    unit: sector/request
    value: global.sectors / (global_load.requests + global_store.requests)
  warp.queue_stall:
    title: Waiting for a memory queue
    doc: The share of warps' time in which the queue for their next memory instruction was full.
    unit: share
    value: stall.lg_throttle + stall.mio_throttle + stall.tex_throttle
  grid.blocks_per_sm:
    title: Blocks per SM
    doc: The grid's blocks over the GPU's SMs.
    unit: block/SM
    value: launch__grid_size / device__attribute_multiprocessor_count
  grid.evenness:
    title: Evenness of the grid
    doc: If all blocks take equally long, the share of the SMs' time that they fill, by whole waves or whole blocks per SM.
    unit: share
    value: >-
      min(grid.blocks_per_sm / ceil(grid.blocks_per_sm),
          if(launch__waves_per_multiprocessor > 1,
             launch__waves_per_multiprocessor / ceil(launch__waves_per_multiprocessor), 1))
