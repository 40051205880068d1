schema: 1
rule: low-issue-rate
title: The schedulers often have nothing to issue
cause: dependent arithmetic
severity: warning
doc: >-
  In most cycles no warp is ready, and no unit is near its peak. It warns when the cause is a chain of dependent
  arithmetic; any other cause has a rule of its own.
caveat: A kernel at the DRAM or tensor roof issues rarely and is still as fast as it can be, so the rule does not fire.
sections: [SchedulerStats]
symptom_of: [small-grid, low-occupancy, register-limited-occupancy, partial-warps, warp-divergence, tail-effect, sm-imbalance,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
thresholds:
  min_issued: {value: 0.5, why: 'Above this, a perfect schedule would not even double the speed.'}
  min_eligible: {value: 1, why: 'With a warp to spare on average, the limit is a pipe and not a lack of warps.'}
  bound: {value: 0.6, why: A unit this busy is the limit whatever the issue rate.}
  busy_tensor: {value: 0.3, why: One tensor instruction keeps its pipe busy for many cycles.}
  min_wait: {value: 0.5, why: 'Below half, another state matters as much as dependent arithmetic.'}
when: scheduler.issued < min_issued and scheduler.eligible < min_eligible and sol.highest < bound and pipe.tensor < busy_tensor
harmless:
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
  - {when: stall.wait < min_wait, text: 'It is the effect of a stall ({warp.main_state:label}), not a cause.'}
message: Of {scheduler.slots} per scheduler, {scheduler.active} are active, {scheduler.eligible} eligible and {scheduler.issued} issued in a cycle.
advice: Give each thread independent work to interleave, such as several accumulators or items, or run more warps.
advice_for:
  triton: Give each thread more elements to interleave with a larger BLOCK, or run more programs.
estimate: 1 / remaining.without_dependencies
model: Removes the stalls on dependent arithmetic. The busiest unit bounds the gain.
location: {stalls: [wait], families: [fp32, fp64, fp16, integer]}
examples:
  - given: {scheduler.slots: 16, scheduler.active: 7.65, scheduler.eligible: 0.92, scheduler.issued: 0.41, sol.highest: 0.41, pipe.tensor: 0}
    expect: fires
  - {given: {scheduler.eligible: 0.25, scheduler.issued: 0.25, sol.highest: 0.25, pipe.tensor: 0, stall.wait: 0.74}, expect: fires, severity: warning}
  - {given: {scheduler.eligible: 0.54, scheduler.issued: 0.43, sol.highest: 0.55, pipe.tensor: 0.58}, expect: clear}
  - {given: {scheduler.eligible: 0.14, scheduler.issued: 0.11, sol.highest: 0.82}, expect: clear}
