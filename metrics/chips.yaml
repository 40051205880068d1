schema: 1
# The constants of the floor and of the estimates. These were measured on GH100, and serve every chip that has no table
# of its own. Such a table reads: chips: {AD102: {chip.start_time: 3000}}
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
      - {name: product_rate, title: Usable rate of a product on the FMA pipe, unit: share, value: 0.75, doc: Its operands must be loaded too.}
      - {name: tensor_rate, title: Usable rate of the tensor cores, unit: share, value: 0.8, doc: Of the peak of the instructions in use.}
    title: $title
    doc: $doc
    unit: $unit
    value: $value
