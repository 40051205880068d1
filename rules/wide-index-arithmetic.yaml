schema: 1
rule: wide-index-arithmetic
title: Indices are computed in 64 bits
cause: 64-bit index arithmetic
severity: warning
doc: A 64-bit addition takes two instructions and a multiplication four, and they make up much of what the kernel executes.
caveat: An array of more than 2^31 elements needs them, though only for the start of each block's part.
sections: [InstructionStats, SourceCounters]
symptom_of: [narrow-accesses, small-grid]
thresholds:
  min_share: {value: 0.25, why: Stepping through arrays with pointers takes less than this.}
  busy: {value: 0.55, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: max(compute.issue, pipe.alu, pipe.fma) > busy and headroom > min_headroom and work.wide_index_share > min_share
message: About {work.wide_index_share} of the executed instructions would disappear with 32-bit indices.
advice: Add the block's 64-bit offset to each pointer once, and use int for coordinates, strides and loop counters.
advice_for:
  triton: Add the program's tl.int64 offset to each pointer once, as a scalar, and keep the offsets inside a BLOCK in tl.int32.
basis: counted
estimate: 1 / remaining.without_wide_indices
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.wide_index}
examples:
  - {given: {compute.issue: 0.79, pipe.alu: 0.55, pipe.fma: 0.27, headroom: 20, work.wide_index_share: 0.55}, expect: fires, severity: warning}
  - {given: {compute.issue: 0.22, pipe.alu: 0.31, pipe.fma: 0, headroom: 2.8, work.wide_index_share: 0.17}, expect: clear}
