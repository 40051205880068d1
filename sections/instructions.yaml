schema: 1
section: InstructionStats
title: Instructions
doc: How many instructions ran, and of which kinds.
order: 90
sets: [detailed, full]
groups:
  - metrics: [instructions.warp, instructions.thread, instructions.per_warp, branch.uniformity]
  - title: Executed mix
    show: bars
    sorted: true
    hide_zero: true
    metrics: [mix.*]
  - title: Static mix
    sorted: true
    hide_zero: true
    metrics: [static_mix.*]
also_collect: [smsp__sass_inst_executed]
