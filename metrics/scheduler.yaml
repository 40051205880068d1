schema: 1
metrics:
  scheduler.slots:
    title: Warp slots
    doc: The most warps that one of an SM's four schedulers can hold; 16 on A100 and H100, 8 on Turing.
    unit: warp
    value: occupancy.warp_slots / 4
  scheduler.active:
    title: Active warps
    doc: Warps that a scheduler held, on average, whether stalled or not.
    unit: warp
    value: smsp__warps_active.avg.per_cycle_active
  scheduler.eligible:
    title: Eligible warps
    doc: Warps that were ready to issue in a cycle, on average.
    caveat: It is an average. Four eligible warps in one cycle and none in the next three read as 1.
    unit: warp
    value: smsp__warps_eligible.avg.per_cycle_active
  scheduler.issued:
    title: Issued warps
    doc: Instructions that a scheduler issued in a cycle, at most 1.
    unit: warp
    value: smsp__issue_active.avg.per_cycle_active
  scheduler.issue_slot_use:
    title: Issue-slot use
    doc: The share of a scheduler's active cycles in which it issued an instruction.
    caveat: A kernel at the DRAM or tensor roof issues rarely and is still as fast as it can be.
    unit: share
    value: smsp__issue_active.avg.per_cycle_active
  scheduler.no_eligible:
    title: Cycles with no eligible warp
    doc: The share of a scheduler's active cycles in which every warp was stalled.
    unit: share
    value: 1 - scheduler.issue_slot_use
  warp.cycles_per_instruction:
    title: Warp cycles per issued instruction
    doc: The average time from one instruction of a warp to its next.
    unit: cycle
    value: smsp__average_warp_latency_per_inst_issued.ratio
  stall.$reason:
    for_each:
      - {reason: long_scoreboard, title: long scoreboard, doc: 'Waiting for a global, local, texture or surface access to return.'}
      - {reason: short_scoreboard, title: short scoreboard, doc: 'Waiting for shared memory, a special function, a conversion or a shuffle. On sm_80 and later, MMA does not in general wait here.'}
      - {reason: barrier, title: barrier, doc: Waiting at a barrier for the other warps of the block.}
      - {reason: membar, title: memory barrier, doc: Waiting at a memory fence for earlier accesses to be seen.}
      - {reason: wait, title: fixed wait, doc: Waiting the fixed number of cycles that the compiler set for the previous instruction's result.}
      - {reason: math_pipe_throttle, title: math pipe throttle, doc: The pipe that the next instruction needs is busy.}
      - {reason: mio_throttle, title: MIO throttle, doc: 'The queue for shared memory, special functions and conversions is full.'}
      - {reason: lg_throttle, title: LG throttle, doc: The queue for local and global accesses is full.}
      - {reason: tex_throttle, title: TEX throttle, doc: The queue for texture accesses is full.}
      - {reason: drain, title: drain, doc: The warp has exited and waits for its stores and atomics to complete.}
      - {reason: branch_resolving, title: branch resolving, doc: Waiting for a branch's target.}
      - {reason: no_instruction, title: no instruction, doc: 'Waiting for the next instruction to be fetched, after an instruction cache miss or a jump.'}
      - {reason: imc_miss, title: constant cache miss, doc: 'Waiting for an operand from constant memory, such as a kernel argument.'}
      - {reason: dispatch_stall, title: dispatch stall, doc: 'The dispatcher held the warp back, as for a conflict among register banks.'}
      - {reason: gmma, title: warpgroup MMA, doc: Waiting for a warpgroup's asynchronous matrix multiplication.}
      - {reason: sleeping, title: sleeping, doc: 'All of the warp''s threads sleep, are blocked or have yielded.'}
      - {reason: misc, title: miscellaneous, doc: Stalled for another reason of the hardware's.}
      - {reason: not_selected, title: not selected, doc: 'Ready, but the scheduler chose another warp. A high share is a sign of health.'}
      - {reason: selected, title: selected, doc: Issuing an instruction. This is no stall.}
    title: $title
    doc: $doc The figure is its share of all warps' time.
    caveat: Stalls cost time only while the schedulers have nothing to issue and no unit is at its limit.
    unit: share
    # Issuing takes at least one cycle, so max() changes nothing. It lets `check` see, before measuring, that the
    # denominator is not zero and so the metric will have a value.
    value: smsp__average_warps_issue_stalled_$reason_per_issue_active.ratio / max(warp.cycles_per_instruction, 1)
  warp.main_state: {title: Most common warp state, doc: The state in which warps spent the most time., unit: share, largest: [stall.*]}
