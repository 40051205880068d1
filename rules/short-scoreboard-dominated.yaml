schema: 1
rule: short-scoreboard-dominated
title: Warps mostly wait for shared memory or special functions
cause: waiting for shared memory
severity: warning
doc: Warps spend most of their time waiting for a shared load, a shuffle or a special function, while no unit is near its peak.
caveat: A chain of dependent look-ups may be inherent in the algorithm; then only running more chains concurrently helps.
sections: [WarpStateStats]
symptom_of: [shared-bank-conflicts, slow-pipe, low-occupancy, register-limited-occupancy, small-grid, partial-warps,
             warp-divergence, serial-section, shared-tree-reduction, frequent-warp-reductions, divergent-constant-reads, retry-loops]
thresholds:
  min_share: {value: 0.5, why: 'Below half, another state matters as much.'}
  bound: {value: 0.6, why: 'With a unit near its peak, hiding latency gains nothing.'}
  min_duration_ns: {value: 10000, why: A shorter kernel is bound by its launch.}
when: stall.short_scoreboard > min_share and sol.highest < bound
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for hiding latency to help.}
  - {when: pipe.tensor > 0.3, text: Warps of a GEMM wait there while the tensor pipe works.}
message: Warps spend {stall.short_scoreboard} of their time waiting for shared memory, shuffles or special functions.
advice: Issue several independent operations before using the first result, keep reused values in registers, or run more warps.
advice_for:
  triton: >-
    Call tl.sum and tl.max once after a loop and not inside it, or give each thread more elements with a larger BLOCK.
estimate: 1 / remaining.without_short_stalls
model: Assumes that independent work hides these stalls and the fixed-latency ones. The busiest unit bounds the gain.
location: {stalls: [short_scoreboard], opcodes: [LDS, LDSM, ATOMS, SHFL, MUFU]}
examples:
  - {given: {stall.short_scoreboard: 0.78, sol.highest: 0.14, duration: 120000}, expect: fires, severity: warning}
  - {given: {stall.short_scoreboard: 0.6, sol.highest: 0.9}, expect: clear}
  - {given: {sol.highest: 0.3}, expect: unknown}
