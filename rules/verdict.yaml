schema: 1
thresholds:
  bound: {value: 0.6, why: 'Above this, the busiest unit rather than waiting sets the duration.'}
  tie: {value: 0.1, why: Nearer than this and relieving one limit only exposes the other.}
  launch_cost_ns: {value: 5000, why: About what it costs to launch a kernel and to fill and drain the GPU.}
verdicts:
  - verdict: overhead-bound
    when: gpu__time_duration.sum < launch_cost_ns and sol.highest < bound
    text: At {duration} the kernel is over before the GPU is busy; launching it costs as much as running it.
  - verdict: balanced
    when: sol.compute >= bound and sol.memory >= bound and abs(sol.compute - sol.memory) < tie
    text: Compute ({sol.compute:label}, {sol.compute}) and memory ({sol.memory:label}, {sol.memory}) are both near their peak.
  - verdict: compute-bound
    when: sol.compute >= bound and sol.compute >= sol.memory
    text: The limit is the {sol.compute:label}, at {sol.compute} of peak; memory is at {sol.memory}.
  - verdict: memory-bound
    when: sol.memory >= bound
    text: The limit is {sol.memory:label}, at {sol.memory} of peak; compute is at {sol.compute}.
  - verdict: latency-bound
    when: sol.highest < bound
    text: No unit is near its peak (compute {sol.compute}, memory {sol.memory}).
sampled_verdicts:
  - verdict: compute-bound
    when: sampling.compute >= bound and sampling.compute >= sampling.memory
    text: 'The limit is {sampling.compute:label}, at {sampling.compute} of peak.'
  - verdict: memory-bound
    when: sampling.memory >= bound
    text: 'The limit is {sampling.memory:label}, at {sampling.memory} of peak.'
  - verdict: latency-bound
    when: sampling.memory < bound
    text: No sampled unit is near its peak; L1 and the pipes other than the tensor's are not sampled.
quality_notes:
  - when: launch__managed_bytes > 0
    text: >-
      It uses {launch__managed_bytes} of managed memory, which a replay finds on the GPU. If the host touches that memory between
      launches, page faults make the kernel far slower in the program. 'warpgauge triage' measures that.
  - when: duration < 10000
    text: >-
      At {duration} the kernel is too short to measure well; launch overhead distorts every rate and percentage. Inside
      the program, with warm caches, it can be about 2 us shorter ('warpgauge explain duration').
  - when: launch__timed_spread > 0.1 and launch__timed_spread * launch__timed_median > 3000
    text: Its duration varied by {launch__timed_spread} over the timed repeats, so figures from different passes may disagree.
  - when: abs(gpu__time_duration.sum - launch__timed_median) > 0.2 * launch__timed_median + 8000
    text: 'The passes disagree: the counters timed it at {gpu__time_duration.sum}, and the timed repeats at {launch__timed_median}.'
  - when: abs(smsp__sass_inst_executed - smsp__inst_executed.sum) > 0.02 * smsp__inst_executed.sum
    text: >-
      The passes disagree: it ran {instructions.warp} in one and {smsp__sass_inst_executed} when instrumented. A kernel
      that polls or spins does so, and its instruction mix is then skewed.
  - when: lts__t_sector_hit_rate.pct > 105
    text: The passes disagree on its few L2 accesses, and gave a hit rate above 100%, which is shown as 100%.
  - when: l1tex__throughput.avg.pct_of_peak_sustained_active > 105
    text: The passes disagree on how long L1 was active, and gave a throughput above its peak, which is shown as 100%.
