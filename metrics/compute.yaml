schema: 1
metrics:
  pipe.$name:
    for_each:
      - {name: fma, title: FMA pipe, counter: sm__inst_executed_pipe_fma, doc: 'FP32 add, multiply and fused multiply-add, and integer multiplication.'}
      - {name: fma_heavy, title: FMA heavy pipe, counter: sm__pipe_fmaheavy_cycles_active, doc: The half of the FMA pipe that also multiplies integers.}
      - {name: alu, title: ALU pipe, counter: sm__inst_executed_pipe_alu, doc: 'Integer addition, logic, shifts, comparisons and selects.'}
      - {name: fp16, title: FP16 pipe, counter: sm__inst_executed_pipe_fp16, doc: 'Half-precision arithmetic, on chips that do not send it through the FMA pipe.'}
      - {name: fp64, title: FP64 pipe, counter: sm__inst_executed_pipe_fp64, doc: Double-precision arithmetic. It is 32 or 64 times narrower than FP32 on consumer chips.}
      - {name: xu, title: XU pipe, counter: sm__inst_executed_pipe_xu, doc: 'Special functions (sine, exponential, reciprocal, root) and most type conversions, at 16 threads a cycle an SM.'}
      - {name: tensor, title: tensor pipe, counter: sm__pipe_tensor_cycles_active, doc: 'Matrix multiply-accumulate. It is measured in busy cycles, because one instruction keeps it busy for many.'}
      - {name: lsu, title: LSU pipe, counter: sm__inst_executed_pipe_lsu, doc: 'Loads, stores and atomics on global, local and shared memory, and shuffles.'}
      - {name: cbu, title: CBU pipe, counter: sm__inst_executed_pipe_cbu, doc: Branches and the convergence of a warp's threads.}
      - {name: tex, title: TEX pipe, counter: sm__inst_executed_pipe_tex, doc: Texture and surface accesses.}
      - {name: uniform, title: uniform pipe, counter: sm__inst_executed_pipe_uniform, doc: Scalar instructions whose result is the same for the whole warp.}
      - {name: tma, title: TMA pipe, counter: sm__inst_executed_pipe_tma, doc: Bulk copies by the tensor memory accelerator.}
    title: $title
    doc: $doc The figure is its use over its peak.
    caveat: &active_peak The peak is taken over the cycles in which the SM was active, not the pipe. A warp counts in full even if one thread works.
    unit: share
    value: $counter.avg.pct_of_peak_sustained_active / 100
  pipe.adu:
    title: ADU pipe
    doc: Indexed constant loads, barriers and indirect branches. The figure is its use over its peak.
    caveat: *active_peak
    unit: share
    # The scheduler-level (smsp__) counter counts the same instructions as the SM-level one, and needs one pass fewer.
    # The SM-level alternative is for captures that hold only that counter.
    first_supported:
      - >-
        smsp__inst_executed_pipe_adu.sum / device__attribute_multiprocessor_count
        / (sm__inst_executed_pipe_adu.avg.peak_sustained * sm__cycles_active.avg)
      - sm__inst_executed_pipe_adu.avg.pct_of_peak_sustained_active / 100
  compute.busiest_pipe: {title: Busiest pipe, doc: The highest use of any pipe., unit: share, largest: [pipe.*]}
  compute.busiest:
    title: Busiest compute unit
    doc: The highest use of any pipe or of the issue slots, while the SM was active.
    unit: share
    largest: [pipe.*, compute.issue]
  compute.issue: {title: instruction issue, doc: 'Issue-slot use, as one of the units that can limit compute.', unit: share, value: scheduler.issue_slot_use}
  compute.ipc:
    title: Instructions per cycle
    doc: Warp instructions that one SM executed in an active cycle. Its four schedulers allow at most 4.
    caveat: Wasted instructions raise it, and one tensor instruction can do thousands of operations.
    unit: inst/cycle
    value: smsp__inst_executed.sum / (sm__cycles_active.avg * device__attribute_multiprocessor_count)

  sol.compute:
    title: Compute throughput
    doc: The use of the busiest compute unit over the whole duration and all SMs.
    caveat: A busy unit may be doing needless work, or working for one thread of each warp.
    unit: share
    value: compute.busiest * min(sm.active, 1)
  sol.memory:
    title: Memory throughput
    doc: The use of the busiest part of the memory system over the whole duration.
    caveat: It counts bytes that were moved and not needed.
    unit: share
    value: max(memory.busiest, dram.throughput, gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed / 100)
  sol.highest: {title: Highest throughput, doc: The higher of compute and memory throughput., unit: share, value: 'max(sol.compute, sol.memory)'}
  sm__throughput.avg.pct_of_peak_sustained_elapsed:
    title: SM throughput by CUPTI
    doc: CUPTI's own maximum over the SM's units. It includes a few internal ones, and takes eight passes.
    unit: percent

  instructions.warp:
    title: Warp instructions
    doc: Instructions executed, each counted once for its warp however many threads took part.
    unit: inst
    value: smsp__inst_executed.sum
  instructions.thread:
    title: Thread instructions
    doc: Instructions executed, counted once for each active thread, also where a predicate turned them off.
    unit: inst
    value: smsp__thread_inst_executed.sum
  instructions.repeatable:
    title: Counts repeat exactly
    doc: 1 if two replays executed the same number of instructions. A kernel that polls or retries does not.
    value: abs(smsp__sass_inst_executed - smsp__inst_executed.sum) <= 0.002 * smsp__inst_executed.sum
  instructions.per_warp:
    title: Instructions per warp
    doc: The average length of a warp's path through the kernel.
    unit: inst
    value: instructions.warp / (launch__grid_size * occupancy.warps_per_block)
  lanes.active:
    title: Active threads per warp instruction
    doc: Of a warp's 32 threads, those that were on the path of an instruction.
    unit: thread
    value: smsp__thread_inst_executed.sum / smsp__inst_executed.sum
  lanes.working:
    title: Predicated-on threads per warp instruction
    doc: Of a warp's 32 threads, those that were active and not turned off by the instruction's predicate.
    caveat: A branch that no thread takes is predicated off for all, so even a uniform loop reads a little under 32.
    unit: thread
    value: smsp__thread_inst_executed_pred_on.sum / smsp__inst_executed.sum
  lanes.launched:
    title: Threads per warp at launch
    doc: The block size over its number of warps. Below 32, the last warp of each block is never full.
    unit: thread
    value: launch__block_size / occupancy.warps_per_block
  lanes.efficiency: {title: Warp execution efficiency, doc: Active threads over the warp size., unit: share, value: lanes.active / device__attribute_warp_size}
  lanes.working_efficiency: {title: Predicated-on efficiency, doc: Predicated-on threads over the warp size., unit: share, value: lanes.working / device__attribute_warp_size}
  branch.targets: {title: Branch targets, doc: The paths that warps took at branches., value: smsp__sass_branch_targets.sum}
  branch.divergent: {title: Divergent branch targets, doc: Further paths that warps had to take because their threads disagreed., value: smsp__sass_branch_targets_threads_divergent.sum}
  branch.uniformity:
    title: Branch uniformity
    doc: The share of branch targets that all of a warp's active threads agreed on.
    caveat: A warp with one thread left in a loop is uniform at every branch. Judge divergence by threads per instruction.
    unit: share
    value: 1 - branch.divergent / branch.targets
