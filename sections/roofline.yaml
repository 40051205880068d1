schema: 1
section: SpeedOfLight_RooflineChart
title: Roofline
doc: Operations per second against operations per byte, for each precision in use.
order: 20
sets: [detailed, full, roofline]
groups:
  - show: roofline
    metrics: [roofline.*]
also_collect: [l1.bytes, l2.bytes]
remarks:
  - when: work.fp64_divisions > 0
    text: Each FP64 division counts as the 15 operations that the GPU executes for it, so this is above a count from the source.
