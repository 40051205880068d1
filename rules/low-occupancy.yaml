schema: 1
rule: low-occupancy
title: Too few warps fit on an SM to hide latency
cause: too few warps
severity: warning
doc: The launch can fill only a small share of the warp slots, the schedulers often have nothing to issue, and no unit is busy.
caveat: GEMM kernels trade occupancy for registers and shared memory on purpose; the rule does not fire while their tensor pipe is busy.
sections: [Occupancy]
symptom_of: [small-grid, register-limited-occupancy, partial-warps, refetched-from-l2, costly-fences,
             serialised-wgmma, loads-and-mma-take-turns, too-few-stages, lone-warpgroup, staged-operands]
thresholds:
  max_occupancy: {value: 0.5, why: 'Above half, more warps rarely help.'}
  bound: {value: 0.6, why: A unit this busy is the limit whatever the occupancy.}
  busy_tensor: {value: 0.3, why: 'Such a kernel hides latency with asynchronous work, not with warps.'}
when: occupancy.theoretical <= max_occupancy and sol.highest < bound and pipe.tensor < busy_tensor
harmless:
  - {when: launch__waves_per_multiprocessor <= 1, text: 'The whole grid is resident already, so room for more blocks would stay empty.'}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
  - {when: pipeline.has_roles, text: 'Its warps are specialised, so its stages and not more warps hide latency.'}
message: Only {occupancy.theoretical} of the warp slots can be filled (achieved {occupancy.achieved}), limited by {occupancy.blocks:label}.
advice: Let more warps fit on each SM.
cases:
  - when: launch__occupancy_limit_shared_mem <= occupancy.blocks
    text: A block takes {launch__shared_mem_per_block_allocated} of shared memory; at {launch__occupancy_next_shared_mem} one more fits.
  - when: launch__occupancy_limit_registers <= occupancy.blocks and registers.cap_helps
    text: A thread takes {launch__registers_per_thread}; at {launch__occupancy_next_registers} one more block fits (see __launch_bounds__).
  - when: launch__occupancy_at_best_block_size > occupancy.theoretical
    text: Blocks of {launch__occupancy_best_block_size} with the same shared memory would allow {launch__occupancy_at_best_block_size}.
advice_for:
  triton: Lower num_stages or the BLOCK sizes, so that more programs fit on an SM, or raise num_warps.
estimate: 1 / remaining.at_full_occupancy
model: Time falls in proportion as the warp slots fill. The busiest unit bounds the gain.
examples:
  - {given: {occupancy.theoretical: 0.125, sol.highest: 0.12, pipe.tensor: 0, launch__waves_per_multiprocessor: 496}, expect: fires, severity: warning}
  - {given: {occupancy.theoretical: 0.19, sol.highest: 0.55, pipe.tensor: 0.58}, expect: clear}
  - {given: {occupancy.theoretical: 0.125, sol.highest: 0.12, pipe.tensor: 0.1, pipeline.has_roles: 1}, expect: fires, severity: info}
  - {given: {occupancy.theoretical: 1}, expect: clear}
