schema: 1
rule: register-limited-occupancy
title: Registers leave room for too few warps
cause: too few warps
severity: warning
doc: Each thread takes so many registers that few warps fit on an SM, and no unit is busy.
caveat: A cap that makes the hot path spill is slower still. GEMM kernels spend registers on purpose, so the rule does not fire on them.
sections: [Occupancy]
symptom_of: [small-grid, narrow-accesses, refetched-from-l2,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
thresholds:
  max_occupancy: {value: 0.5, why: 'Above half, more warps rarely help.'}
  bound: {value: 0.6, why: A unit this busy is the limit whatever the occupancy.}
  busy_tensor: {value: 0.3, why: 'Such a kernel hides latency with asynchronous work, not with warps.'}
when: >-
  launch__occupancy_limit_registers <= occupancy.blocks and launch__occupancy_limit_shared_mem > occupancy.blocks
  and launch__occupancy_limit_blocks > occupancy.blocks
  and occupancy.theoretical <= max_occupancy and sol.highest < bound and pipe.tensor < busy_tensor
harmless:
  - {when: launch__waves_per_multiprocessor <= 1, text: 'The whole grid is resident already, so room for more blocks would stay empty.'}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
  - {when: pipeline.has_roles, text: 'Its warps are specialised, so its stages and not more warps hide latency.'}
message: With {launch__registers_per_thread} per thread, only {occupancy.theoretical} of the warp slots can be filled.
advice: Keep fewer values live, by unrolling less or with smaller tiles, or move a rare and heavy path into a kernel of its own.
cases:
  - when: launch__occupancy_next_registers > 0 and registers.cap_helps
    text: Or cap the registers with __launch_bounds__ or __maxnreg__; at {launch__occupancy_next_registers} one more block fits.
advice_for:
  triton: Use smaller BLOCK sizes or a higher num_warps, so that each thread holds fewer values.
estimate: 1 / remaining.with_fewer_registers
model: Time falls in proportion as the warp slots fill, as far as shared memory allows. The busiest unit bounds the gain.
examples:
  - given: {launch__occupancy_limit_registers: 2, launch__occupancy_limit_shared_mem: 228, launch__occupancy_limit_blocks: 32,
            occupancy.blocks: 2, occupancy.theoretical: 0.25, sol.highest: 0.27, pipe.tensor: 0}
    expect: fires
    severity: warning
  - {given: {launch__occupancy_limit_registers: 1, occupancy.blocks: 1, occupancy.theoretical: 0.19, pipe.tensor: 0.73}, expect: clear}
  - {given: {launch__occupancy_limit_registers: 32, occupancy.blocks: 4, occupancy.theoretical: 0.125}, expect: clear}
