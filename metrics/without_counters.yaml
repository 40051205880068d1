schema: 1
# What takes the place of hardware counters where they cannot be read. docs/without-counters.md describes the result.
instruction_terms:
  polls: {doc: It may run any number of times while its warp waits., value: retries or opcode.SYNCS or opcode.NANOSLEEP or (global_load and modifier.STRONG)}
  is_mma: {opcodes: HMMA IMMA QMMA HGMMA IGMMA QGMMA}

metrics:
  model.$name:
    for_each:
      - {name: polls, title: Polls, sum: executed * polls}
      - {name: load_requests, title: Global loads, sum: executed * global_load * (threads > 0)}
      - {name: store_requests, title: Global stores, sum: executed * global_store * (threads > 0)}
      - {name: load_sectors, title: Sectors of global loads, sum: global_sectors * global_load}
      - {name: store_sectors, title: Sectors of global stores, sum: global_sectors * global_store}
      - {name: atomic_sectors, title: Sectors of global atomics, sum: global_sectors * global_atomic}
      - {name: lsu, title: Instructions on the LSU pipe, sum: executed * (family.global or family.shared or family.local or opcode.LDGSTS or opcode.SHFL)}
      - {name: l1_cycles, title: Cycles of L1 for global accesses, sum: '(global_load or global_store or global_atomic) * max(executed, (global_sectors + 3 * excess_sectors) / 4)'}
      - name: mma_operations
        title: Tensor work as FP16 operations
        sum: executed * is_mma * 1024 * result_registers * if(opcode.HMMA or opcode.HGMMA or opcode.QMMA or opcode.QGMMA, if(modifier.F32, 1, 2), 1) * if(modifier.1688 and not modifier.TF32, 0.5, 1)
      - {name: other_mma, title: MMA of an unknown cost, sum: executed * family.tensor * (not is_mma and not opcode.WARPGROUP and not opcode.WARPGROUPSET)}
    title: $title
    doc: From the address probe's counts.
    sum_over_instructions: $sum
  model.sm_cycles:
    title: Active cycles of all SMs
    doc: At the highest clock.
    value: sm.active * duration * device__attribute_clock_rate / 1e6 * device__attribute_multiprocessor_count
  model.balance:
    title: SM balance
    doc: By the blocks' times if they were taken, and otherwise as if all blocks took equally long.
    first_supported: [launch__block_balance, grid.evenness]
  model.reads_once:
    title: Its loads stream
    doc: 1 if they are coalesced, fetch little twice, and make up much of the traffic. Then the footprint is what DRAM moves.
    value: 32 * global_load.sectors < 1.5 * dram.bytes_read and dram.bytes_read > 0.4 * dram.bytes and pipe.tensor < 0.05 and atomic.sectors < 0.01 * global_load.sectors
  model.load_wait:
    title: Share of the time spent waiting for loads
    doc: The share of the duration that the experiment no-loads saves. Until that experiment has run, it may be all.
    unit: share
    first_supported: ['max(0, 1 - experiment__no_loads / duration)', 1]
  model.dram_peak: {title: DRAM's peak, doc: From its clock and bus width., unit: byte/s, value: 2000 * device__attribute_memory_clock_rate * device__attribute_global_memory_bus_width / 8}
  model.fp32_lanes: {title: FP32 lanes of an SM, doc: By the compute capability., value: 'if(device.compute_capability <= 80, 64, 128)'}

without_counters:
  # Exact, apart from the limits in docs/without-counters.md. Reports show them, and baselines keep them.
  counted:
    instructions.warp: smsp__sass_inst_executed
    instructions.repeatable: model.polls == 0
    global_load.requests: model.load_requests
    global_store.requests: model.store_requests
    global_load.sectors: model.load_sectors
    global_store.sectors: model.store_sectors
    local_load.sectors: source__local_load_sectors
    local_store.sectors: source__local_store_sectors
  # For the floor and the rules alone. DRAM's traffic is the least that it can be, and L2's the most.
  modelled:
    clock: 1000 * device__attribute_clock_rate
    lanes.working: smsp__sass_thread_inst_executed_pred_on / smsp__sass_inst_executed
    sm.balance: model.balance
    sm.active: model.balance * max(0.1, 1 - chip.start_time / duration)
    sm__cycles_active.avg: model.sm_cycles / device__attribute_multiprocessor_count
    occupancy.achieved: occupancy.theoretical * min(1, max(1, grid.blocks_per_sm) / occupancy.blocks)
    dram.bytes_read: min(footprint.read, work.loaded_bytes) + or_else(launch__tma_readable_bytes, 0)
    dram.bytes_written: min(footprint.written, work.stored_bytes) + or_else(launch__tma_writable_bytes, 0)
    dram.throughput: min(1, 1e9 * dram.bytes / duration / model.dram_peak)
    l2.bytes: 32 * (smsp__sass_sectors_mem_global + local.sectors) + or_else(launch__tma_readable_bytes, 0)
    l2.throughput: dram.throughput
    l1.throughput: min(1, (smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared + model.l1_cycles + local.sectors / 4) / model.sm_cycles)
    gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed: 100 * max(dram.throughput, l1.throughput * sm.active)
    atomic.sectors: model.atomic_sectors
    compute.issue: min(1, instructions.warp / (4 * model.sm_cycles))
    pipe.fma: min(1, 32 * work.on_fma / (model.fp32_lanes * model.sm_cycles))
    pipe.alu: min(1, 32 * work.on_alu / (64 * model.sm_cycles))
    pipe.xu: min(1, 32 * work.on_xu / (16 * model.sm_cycles))
    pipe.fp64: min(1, 32 * work.on_fp64 * device__attribute_single_to_double_precision_perf_ratio / (model.fp32_lanes * model.sm_cycles))
    pipe.lsu: min(1, model.lsu / model.sm_cycles)
    pipe.tex: 0
    # Tensor work of an unknown cost is taken to need all of the time, so that it leaves no false headroom.
    pipe.tensor: >-
      if(model.other_mma > 0 or (model.mma_operations > 0 and tensor.published_peak == 0), 1,
         min(1, model.mma_operations / (max(tensor.published_peak, 1) * tensor.instruction_rate * model.sm_cycles)))
    roofline.tensor_fp16.per_sm_cycle: tensor.published_peak * if(device__is_geforce, 0.5, 1)
    roofline.tf32.per_sm_cycle: tensor.published_peak * if(device__is_geforce, 0.25, 0.5) * (device.compute_capability >= 80)
