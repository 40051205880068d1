schema: 1
section: WarpStateStats
title: Warp states
doc: What warps do between one instruction and the next.
order: 60
sets: [detailed, full]
groups:
  - title: Share of warps' time
    show: bars
    sorted: true
    metrics: [stall.*]
  - metrics: [warp.cycles_per_instruction, lanes.active, lanes.working]
