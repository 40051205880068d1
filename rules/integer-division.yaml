schema: 1
rule: integer-division
title: Indices are computed with integer division
cause: integer division
severity: warning
doc: The GPU has no integer division. A / or % by a value that the compiler does not know takes 10 to 25 instructions.
caveat: Divisions of loaded values are assumed to be part of the algorithm, and are not counted. An algorithm that searches for divisors needs its divisions too.
sections: [InstructionStats, SourceCounters]
symptom_of: [small-grid]
thresholds:
  min_share: {value: 0.2, why: Fewer would save less than a fifth of the instructions.}
  busy: {value: 0.45, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, the divisions hide behind the needed work.'}
when: compute.busiest > busy and headroom > min_headroom and work.index_division_share > min_share
message: '{work.index_division_share} of the executed instructions divide indices or take their remainders.'
advice: >-
  Make the divisor a template parameter or a power of two, take the coordinates from a grid of several dimensions, or
  divide once for several neighbouring elements. Otherwise multiply by a reciprocal that the host precomputes.
cases:
  - {when: work.long_division > 0, text: 'Some divide 64-bit integers, which takes several times as long; use 32 bits where they fit.'}
advice_for:
  triton: >-
    Declare the divisor tl.constexpr, or give the grid an axis for each coordinate so that // and % are taken once of
    tl.program_id and not of every element.
  library: The kernel computes each index from strides, as it must for a broadcast, a view or a concatenation. Avoid those, or fuse the operator with torch.compile.
basis: counted
estimate: 1 / remaining.without_division
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.index_division}
examples:
  - {given: {compute.busiest: 0.78, headroom: 6.5, work.index_division_share: 0.51}, expect: fires, severity: warning}
  - {given: {compute.busiest: 0.11, headroom: 1, work.index_division_share: 0.39}, expect: clear}
  - {given: {compute.busiest: 0.78, headroom: 6.5}, expect: unknown}
