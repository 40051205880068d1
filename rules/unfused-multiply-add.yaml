schema: 1
rule: unfused-multiply-add
title: Multiplications and additions are not fused
cause: unfused multiplications
severity: warning
doc: Many multiplications feed straight into an addition, which takes two instructions instead of one FMA.
caveat: Fusing rounds once and not twice, so the last bit can change. Code that must match a CPU bit for bit forbids it on purpose.
sections: [InstructionStats, SourceCounters]
thresholds:
  min_share: {value: 0.15, why: Fewer would save less than a sixth of the instructions.}
  min_use: {value: 0.2, why: A pipe that is idler than this has too few multiplications to matter.}
  busy: {value: 0.6, why: Instructions cost time only while they are what the kernel waits for.}
when: (pipe.fma > min_use or pipe.fp64 > min_use) and arithmetic.unfused_share > min_share
harmless:
  - {when: pipe.tensor > 0.3, text: 'The tensor pipe does the work, so this costs little.'}
  - {when: 'max(compute.issue, pipe.fma, pipe.fp64) < busy or sol.memory > sol.compute', text: 'Arithmetic is not the limit, so this costs little.'}
message: '{arithmetic.unfused_share} of the executed instructions are multiplications whose product is only added.'
advice: Build without -fmad=false, and write a * b + c or fmaf in place of __fmul_rn and __fadd_rn.
advice_for:
  triton: Launch without enable_fp_fusion=False, or write tl.fma.
basis: counted
estimate: 1 / remaining.without_unfused
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.unfused}
examples:
  - {given: {pipe.fma: 0.96, pipe.fp64: 0, compute.issue: 0.99, arithmetic.unfused_share: 0.48}, expect: fires, severity: warning}
  - {given: {pipe.fma: 0.98, arithmetic.unfused_share: 0}, expect: clear}
  - {given: {pipe.fma: 0.03, pipe.fp64: 0}, expect: clear}
