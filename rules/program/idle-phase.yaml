schema: 1
rule: idle-phase
title: A kernel leaves most SMs idle for a part of its time
cause: idle phases of kernels
severity: warning
doc: The samples show a kernel that first fills the GPU and then runs on few SMs, or the other way round.
caveat: It needs the sampled counters of `warpgauge timeline`, and a kernel that lasts for several samples.
thresholds:
  min_share: {value: 0.03, why: Less is within the noise of one run.}
when: program__idle_phase_time > min_share * program.elapsed
at_stake: program__idle_phase_time
model: Assumes that the work of those phases is spread over all SMs.
message: >-
  For {program__idle_phase_time} the SMs were idle inside kernels, mostly in {program__idle_phase_time:label}.
advice: >-
  Cut the longest blocks' work into smaller pieces, start the longest first, or let another stream's kernels fill the SMs.
examples:
  - {given: {program__idle_phase_time: 4000000, program.elapsed: 10000000}, expect: fires}
  - {given: {program__idle_phase_time: 0, program.elapsed: 10000000}, expect: clear}
