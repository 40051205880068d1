schema: 1
section: ComputeWorkloadAnalysis
title: Compute
doc: How busy each of the SM's pipes is.
order: 70
sets: [detailed, full]
groups:
  - title: Use while the SM is active
    show: bars
    sorted: true
    metrics: [pipe.*]
  - metrics: [compute.ipc]
also_collect: [sm__inst_executed_pipe_tensor.avg.pct_of_peak_sustained_active]
