schema: 1
rule: instruction-cache-misses
title: Warps wait for their instructions
cause: fetching instructions
severity: warning
doc: The code that runs is larger than the instruction caches, so warps wait for it to be fetched.
caveat: Every kernel starts with cold caches, and more so under a profiler that evicts L2.
sections: [WarpStateStats, SourceCounters]
thresholds:
  min_share: {value: 0.25, why: Jumps and a cold start cost less than this.}
  min_code_bytes: {value: 32768, why: Less fits the SM's first instruction cache on every supported chip.}
  bound: {value: 0.7, why: With a unit this busy the other warps cover the wait.}
  min_duration_ns: {value: 20000, why: 'In a shorter kernel, these are the misses of the first run through the code.'}
when: stall.no_instruction > min_share and source__executed_code_size > min_code_bytes
harmless:
  - {when: sol.highest > bound, text: Another unit is near its peak all the same.}
  - {when: duration < min_duration_ns, text: The kernel is too short to tell them from a cold start.}
message: Warps spend {stall.no_instruction} of their time waiting for instruction fetches; the executed code is {source__executed_code_size}.
advice: Make the hot loop smaller. Unroll less, and mark large functions that are called from several places __noinline__.
advice_for:
  triton: >-
    Use range in place of tl.static_range, smaller BLOCK sizes, or a higher num_warps, so that a thread has less code.
estimate: 1 / remaining.without_fetch_stalls
model: Removes the stall time. The busiest unit bounds the gain.
location: {stalls: [no_instruction], families: [control]}
examples:
  - {given: {stall.no_instruction: 0.6, source__executed_code_size: 196608, sol.highest: 0.3, duration: 200000}, expect: fires, severity: warning}
  - {given: {stall.no_instruction: 0.4, source__executed_code_size: 512}, expect: clear}
  - {given: {stall.no_instruction: 0.01}, expect: clear}
