schema: 1
# nvprof reported some metrics as percentages that are fractions here. Their nvprof names map to these rescaled copies.
metrics:
  nvprof.$name:
    for_each:
      - {name: branch_efficiency, share: branch.uniformity}
      - {name: warp_execution_efficiency, share: lanes.efficiency}
      - {name: warp_nonpred_execution_efficiency, share: lanes.working_efficiency}
      - {name: gld_efficiency, share: global_load.efficiency}
      - {name: gst_efficiency, share: global_store.efficiency}
      - {name: issue_slot_utilization, share: scheduler.issue_slot_use}
      - {name: sm_efficiency, share: sm.active}
      - {name: tex_cache_hit_rate, share: l1.hit_rate}
      - {name: stall_memory_dependency, share: stall.long_scoreboard}
      - {name: stall_exec_dependency, share: (stall.short_scoreboard + stall.wait)}
      - {name: stall_sync, share: (stall.barrier + stall.membar)}
      - {name: stall_inst_fetch, share: stall.no_instruction}
      - {name: stall_not_selected, share: stall.not_selected}
      - {name: stall_pipe_busy, share: (stall.math_pipe_throttle + stall.mio_throttle)}
      - {name: stall_memory_throttle, share: (stall.lg_throttle + stall.drain)}
      - {name: stall_texture, share: stall.tex_throttle}
      - {name: stall_other, share: (stall.dispatch_stall + stall.misc)}
      - {name: flop_sp_efficiency, share: roofline.fp32.rate / roofline.fp32.roof}
      - {name: flop_dp_efficiency, share: roofline.fp64.rate / roofline.fp64.roof}
    title: $name
    doc: $share, as a percentage.
    unit: percent
    value: 100 * $share
  nvprof.$name_throughput:
    for_each:
      - {name: gld, bytes: 32 * global_load.sectors, what: global loads}
      - {name: gst, bytes: 32 * global_store.sectors, what: global stores}
      - {name: dram_read, bytes: dram.bytes_read, what: DRAM reads}
      - {name: dram_write, bytes: dram.bytes_written, what: DRAM writes}
    title: $name_throughput
    doc: The bytes that $what moved, needed or not, over the duration.
    unit: byte/s
    value: $bytes / gpu__time_duration.sum * 1e9
  nvprof.dram_$name_transactions:
    for_each: [{name: read, bytes: dram.bytes_read}, {name: write, bytes: dram.bytes_written}]
    title: dram_$name_transactions
    doc: $bytes, in 32-byte sectors.
    unit: sector
    value: $bytes / 32
  nvprof.shared_$name_transactions_per_request:
    for_each: [{name: load, op: ld}, {name: store, op: st}]
    title: Wavefronts per shared $name
    doc: 1 without bank conflicts, for 4-byte accesses.
    caveat: Accesses of 8 and 16 bytes need up to 2 and 4 without any conflict.
    unit: wavefront/request
    value: shared_$name.wavefronts / smsp__inst_executed_op_shared_$op.sum
  nvprof.eligible_warps_per_cycle:
    title: Eligible warps per SM
    doc: Warps that were ready to issue in a cycle, over an SM's four schedulers.
    unit: warp
    value: 4 * scheduler.eligible

aliases:
  achieved_occupancy: {metric: occupancy.achieved}
  sm_efficiency: {metric: nvprof.sm_efficiency}
  ipc: {metric: compute.ipc}
  executed_ipc: {metric: compute.ipc}
  issue_slot_utilization: {metric: nvprof.issue_slot_utilization}
  eligible_warps_per_cycle: {metric: nvprof.eligible_warps_per_cycle}
  active_cycles: {metric: sm__cycles_active.sum}
  active_warps: {metric: sm__warps_active.sum, note: 'The resident warps, added up over every cycle.'}
  elapsed_cycles_sm: {metric: sm__cycles_elapsed.sum}
  warps_launched: {metric: smsp__warps_launched.sum}
  inst_executed: {metric: instructions.warp}
  inst_issued: {metric: smsp__inst_issued.sum}
  inst_per_warp: {metric: instructions.per_warp}
  thread_inst_executed: {metric: instructions.thread}
  not_predicated_off_thread_inst_executed: {metric: smsp__thread_inst_executed_pred_on.sum}
  inst_integer: {metric: smsp__sass_thread_inst_executed_op_integer_pred_on.sum}
  inst_fp_32: {metric: smsp__sass_thread_inst_executed_op_fp32_pred_on.sum}
  inst_fp_64: {metric: smsp__sass_thread_inst_executed_op_fp64_pred_on.sum}
  branch: {metric: branch.targets, note: 'nvprof counted branch instructions. This counts the paths taken, so a divergent branch counts more than once.'}
  divergent_branch: {metric: branch.divergent}
  branch_efficiency: {metric: nvprof.branch_efficiency, note: 'A warp with one thread left in a loop is uniform at every branch, so judge divergence by warp_execution_efficiency.'}
  warp_execution_efficiency: {metric: nvprof.warp_execution_efficiency}
  warp_nonpred_execution_efficiency: {metric: nvprof.warp_nonpred_execution_efficiency}
  flop_count_sp: {metric: roofline.fp32.operations}
  flop_count_dp: {metric: roofline.fp64.operations}
  flop_count_sp_add: {metric: smsp__sass_thread_inst_executed_op_fadd_pred_on.sum}
  flop_count_sp_mul: {metric: smsp__sass_thread_inst_executed_op_fmul_pred_on.sum}
  flop_count_sp_fma: {metric: smsp__sass_thread_inst_executed_op_ffma_pred_on.sum}
  flop_sp_efficiency: {metric: nvprof.flop_sp_efficiency}
  flop_dp_efficiency: {metric: nvprof.flop_dp_efficiency}
  gld_efficiency: {metric: nvprof.gld_efficiency, note: 'nvprof read above 100% where threads shared an address. Today such a load reads low, and is still harmless.'}
  gst_efficiency: {metric: nvprof.gst_efficiency}
  gld_throughput: {metric: nvprof.gld_throughput}
  gst_throughput: {metric: nvprof.gst_throughput}
  gld_transactions: {metric: global_load.sectors, note: A transaction is a 32-byte sector today.}
  gst_transactions: {metric: global_store.sectors, note: A transaction is a 32-byte sector today.}
  gld_transactions_per_request: {metric: global_load.sectors_per_request}
  gst_transactions_per_request: {metric: global_store.sectors_per_request}
  local_load_transactions: {metric: local_load.sectors}
  local_store_transactions: {metric: local_store.sectors}
  shared_load_transactions: {metric: shared_load.wavefronts}
  shared_store_transactions: {metric: shared_store.wavefronts}
  shared_load_transactions_per_request: {metric: nvprof.shared_load_transactions_per_request}
  shared_store_transactions_per_request: {metric: nvprof.shared_store_transactions_per_request}
  shared_ld_bank_conflict: {metric: shared_load.bank_conflicts}
  shared_st_bank_conflict: {metric: shared_store.bank_conflicts}
  shared_efficiency: {metric: smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct}
  tex_cache_hit_rate: {metric: nvprof.tex_cache_hit_rate, note: L1 and the texture cache are one unit today.}
  l2_read_transactions: {metric: lts__t_sectors_op_read.sum, note: Atomics are counted apart; see atomic.sectors.}
  l2_write_transactions: {metric: lts__t_sectors_op_write.sum, note: Atomics are counted apart; see atomic.sectors.}
  dram_read_bytes: {metric: dram.bytes_read}
  dram_write_bytes: {metric: dram.bytes_written}
  dram_read_throughput: {metric: nvprof.dram_read_throughput}
  dram_write_throughput: {metric: nvprof.dram_write_throughput}
  dram_read_transactions: {metric: nvprof.dram_read_transactions}
  dram_write_transactions: {metric: nvprof.dram_write_transactions}
  dram_utilization: {metric: dram.throughput, note: &level 'nvprof gave a level from 0 to 10; this is a share of the peak.'}
  l2_utilization: {metric: l2.throughput, note: *level}
  single_precision_fu_utilization: {metric: pipe.fma, note: *level}
  double_precision_fu_utilization: {metric: pipe.fp64, note: *level}
  special_fu_utilization: {metric: pipe.xu, note: *level}
  ldst_fu_utilization: {metric: pipe.lsu, note: *level}
  tensor_precision_fu_utilization: {metric: pipe.tensor, note: *level}
  stall_memory_dependency: {metric: nvprof.stall_memory_dependency}
  stall_exec_dependency: {metric: nvprof.stall_exec_dependency}
  stall_sync: {metric: nvprof.stall_sync}
  stall_inst_fetch: {metric: nvprof.stall_inst_fetch}
  stall_not_selected: {metric: nvprof.stall_not_selected}
  stall_pipe_busy: {metric: nvprof.stall_pipe_busy}
  stall_memory_throttle: {metric: nvprof.stall_memory_throttle}
  stall_texture: {metric: nvprof.stall_texture}
  stall_other: {metric: nvprof.stall_other}
  inst_replay_overhead: {note: 'An uncoalesced or conflicting access is no longer issued again. See global.sectors_over_ideal and shared.wavefronts_over_ideal.'}
  prof_trigger: &trigger {note: "CUPTI has no counter for __prof_trigger(). To count how often a line runs, use --page source, which gives every instruction's executions."}
  prof_trigger_00: *trigger
  prof_trigger_01: *trigger
  prof_trigger_02: *trigger
  prof_trigger_03: *trigger
  prof_trigger_04: *trigger
  prof_trigger_05: *trigger
  prof_trigger_06: *trigger
  prof_trigger_07: *trigger
