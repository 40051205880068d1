schema: 1
# The constants of the floor and of the estimates. These were measured on GH100, and serve every chip that has no table
# of its own. Those of the tensor cores hold for GH100 alone: cuBLAS and cuDNN keep them 95% busy there, at the 1.5 to
# 1.65 GHz that 700 W allow.
chips:
  GH100: {chip.tensor_rate: 0.95, chip.tensor_cycles: 1.44e9, chip.warp_mma_rate: 0.667}
metrics:
  chip.$name:
    for_each:
      - {name: start_time, title: Time to start and end, unit: ns, value: 2500, doc: 'In this the GPU fills and drains. No fix removes it.'}
      - {name: block_start_time, title: Time to start a block, unit: ns, value: 0.6, doc: On the whole GPU.}
      - {name: memory_latency, title: Wait for memory, unit: ns, value: 740, doc: At full occupancy.}
      - {name: dram_rate, title: Usable rate of DRAM, unit: share, value: 0.88, doc: What a plain copy reaches of the peak.}
      - {name: l2_rate, title: Usable rate of L2, unit: share, value: 0.95, doc: About what a plain copy reaches of the peak.}
      - {name: arithmetic_rate, title: Usable rate of arithmetic, unit: share, value: 0.9, doc: What tuned code reaches of a unit's peak.}
      - {name: mixed_rate, title: Usable rate of arithmetic beside memory, unit: share, value: 0.85, doc: The same with memory traffic to wait for.}
      - {name: product_rate, title: Usable rate of a GEMM on the FMA pipe, unit: share, value: 0.75, doc: Its operands must be loaded too.}
      - {name: tensor_rate, title: Usable rate of the tensor cores, unit: share, value: 0.8, doc: Of their peak.}
      - {name: tensor_cycles, title: Busy cycles that the tensor cores sustain, unit: Hz, value: 1e10, doc: 'In a second, within the power limit. By default there is no such limit.'}
      - {name: warp_mma_rate, title: Peak of mma.sync and WMMA, unit: share, value: 1, doc: Of the tensor cores' peak.}
    title: $title
    doc: $doc
    unit: $unit
    value: $value
