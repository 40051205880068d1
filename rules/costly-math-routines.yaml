schema: 1
rule: costly-math-routines
title: Accurate math routines take much of the time
cause: math routines
severity: warning
doc: powf, sinf, logf, sqrtf and the / of floats are routines of 10 to 70 instructions. Their intrinsics take one to three.
caveat: Intrinsics lose the last two or three bits, and more for large angles. Only you know how much precision the result needs.
sections: [InstructionStats, SourceCounters]
symptom_of: [small-grid]
thresholds:
  min_share: {value: 0.2, why: Fewer would save less than a fifth of the instructions.}
  busy: {value: 0.45, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, the routines hide behind the needed work.'}
when: compute.busiest > busy and headroom > min_headroom and work.routines_share > min_share
message: About {work.routines_share} of the executed instructions are in accurate routines, most of them in {work.costliest_routine:label}.
advice: Precompute on the host what is the same for all threads. For the rest, if the last bits do not matter,
cases:
  - {when: work.power > 0, text: 'write small powers as multiplications and others with __powf or exp2f;'}
  - {when: work.ieee_division > 0, text: 'multiply by a reciprocal, or use __fdividef and rsqrtf;'}
  - {when: work.trigonometry > 0, text: 'use __sincosf or a table;'}
  - {when: work.exponentials > 0, text: 'use __expf, __logf or __tanhf;'}
  - {when: work.routines > 0, text: or build with --use_fast_math.}
advice_for:
  triton: >-
    If the last bits do not matter, write small powers as multiplications, and use tl.exp2, tl.rsqrt, tl.sigmoid and a plain /
    in place of libdevice's functions, tl.sqrt_rn and tl.div_rn. Pass what is the same for all elements as an argument.
basis: counted
estimate: 1 / remaining.without_routines
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.routines}
examples:
  - {given: {compute.busiest: 0.93, headroom: 2.6, work.routines_share: 0.8}, expect: fires, severity: warning}
  - {given: {compute.busiest: 0.81, headroom: 1.02, work.routines_share: 0.68}, expect: clear}
