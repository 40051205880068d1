schema: 1
rule: mask-in-every-iteration
title: A mask is applied to every tile
cause: masking
severity: warning
doc: Each score is compared and perhaps set to minus infinity, although a causal mask changes only the tiles on the diagonal.
caveat: A mask that can change any tile, such as one from the data, is needed.
sections: [InstructionStats, SourceCounters]
symptom_of: [small-grid]
thresholds:
  min_share: {value: 0.05, why: Fewer would save too little to show.}
  busy: {value: 0.3, why: Instructions cost time only while they are what the kernel waits for.}
  min_headroom: {value: 1.15, why: 'Nearer to the floor, they hide behind the needed work.'}
when: work.masking_share > min_share and compute.busiest > busy and headroom > min_headroom
message: '{work.masking_share} of the executed instructions set masked values to minus infinity.'
advice: >-
  Split the loop in two: the tiles that need no mask, and then the few on the diagonal or at the edge.
advice_for:
  triton: >-
    Split the loop in two: the tiles that need no tl.where, and then the few on the diagonal or at the edge.
basis: counted
estimate: 1 / remaining.without_mask
model: Removes these instructions' share of the instruction time. Memory traffic and the cost of starting the warps bound the gain.
location: {metric: work.masking}
examples:
  - {given: {work.masking_share: 0.35, compute.busiest: 0.8, headroom: 1.8}, expect: fires, severity: warning}
  - {given: {work.masking_share: 0}, expect: clear}
