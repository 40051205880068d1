schema: 1
rule: exp-for-exp2
title: Exponentials use exp, which takes more instructions than exp2
cause: scaling around exp2
severity: warning
doc: The hardware has only exp2. An exp adds a multiplication by log2(e), and three instructions that keep denormal results.
caveat: Results below 1e-38 become 0, which a softmax does not notice.
sections: [InstructionStats, SourceCounters]
symptom_of: [small-grid]
thresholds:
  min_share: {value: 0.12, why: Fewer would save too little to show.}
  busy: {value: 0.3, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: work.exp_scaling_share > min_share and compute.busiest > busy and headroom > min_headroom
message: '{work.exp_scaling_share} of the executed instructions only scale the argument and the result of exp2.'
advice: >-
  Fold log2(e) into a factor that the argument has anyway, call exp2f, and build with -ftz=true.
advice_for:
  triton: >-
    Multiply the scale by log2(e) = 1.44269504 once, outside the loop, and call tl.math.exp2 in place of tl.exp.
basis: counted
estimate: 1 / remaining.without_exp_scaling
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.exp_scaling}
examples:
  - {given: {work.exp_scaling_share: 0.35, compute.busiest: 0.8, headroom: 1.8}, expect: fires, severity: warning}
  - {given: {work.exp_scaling_share: 0}, expect: clear}
