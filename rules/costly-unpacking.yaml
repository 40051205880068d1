schema: 1
rule: costly-unpacking
title: Packed integers are unpacked and converted one by one
cause: unpacking and conversions
severity: warning
doc: Each small integer takes a shift, a mask, an offset and a conversion to float before any arithmetic on it.
caveat: Arithmetic on half2 rounds differently, so add up in float every few steps.
sections: [InstructionStats, SourceCounters]
symptom_of: [small-grid, narrow-accesses]
thresholds:
  min_share: {value: 0.2, why: Fewer would save too little to show.}
  busy: {value: 0.45, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: work.unpacking_share > min_share and compute.busiest > busy and headroom > min_headroom
message: '{work.unpacking_share} of the executed instructions extract small integers for a conversion to float.'
advice: >-
  Build the floats by bit operations: OR the bits into the mantissa of a power of two (0x6400 for a half, 0x4B000000 for a
  float), and subtract that. One lop3 makes a half2. Apply a scale that many values share once, to their sum.
advice_for:
  triton: >-
    Cast whole blocks with .to(tl.float16, bitcast=True) after OR-ing the bits into 0x6400, and apply a shared scale to the sum.
basis: counted
estimate: 1 / remaining.without_unpacking
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.unpacking}
examples:
  - {given: {work.unpacking_share: 0.35, compute.busiest: 0.8, headroom: 1.8}, expect: fires, severity: warning}
  - {given: {work.unpacking_share: 0}, expect: clear}
