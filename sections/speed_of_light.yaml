schema: 1
section: SpeedOfLight
title: Speed of light
doc: How near the kernel comes to the GPU's limits, and which unit is nearest.
order: 10
sets: [basic, detailed, full, roofline]
groups:
  - show: bars
    metrics: [sol.compute, sol.memory, dram.throughput, l2.throughput, l1.throughput, sm.active]
  - metrics: [duration, launch__timed_spread, cycles, clock, sm__throughput.avg.pct_of_peak_sustained_elapsed]
