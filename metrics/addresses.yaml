schema: 1
# What the address probe gives, and when it runs. docs/addresses.md describes the probe.
roles: {probe_time: probe.time, longest_probe: probe.longest, longest_probe_of_a_finding: probe.longest_of_a_finding, is_uneven: probe.is_uneven}
metrics:
  launch__footprint_$way:
    for_each: &ways [{way: read}, {way: written}]
    title: Distinct bytes $way
    doc: As the address probe marked them.
    unit: byte
  footprint.$way:
    for_each: *ways
    title: Distinct bytes $way
    doc: The global memory that threads have $way at least once, in whole sectors.
    caveat: It needs the address probe, and leaves out what TMA and textures move.
    unit: byte
    value: launch__footprint_$way
  source__local_$op_sectors:
    for_each: [{op: load}, {op: store}]
    title: Sectors of local $ops
    doc: From the address probe's counts, in a launch without counters.
    unit: sector
  launch__block_balance: {title: SM balance by the blocks' times, doc: The time for which the average SM had a block over that of the busiest., unit: share}

  probe.$pattern_excess:
    for_each: [{pattern: misaligned}, {pattern: short_rows}, {pattern: strided}, {pattern: field}, {pattern: column}]
    title: Excess sectors of the pattern $pattern
    doc: 0 without the address probe.
    unit: sector
    sum_over_instructions: excess_sectors * pattern.$pattern * (not global_atomic)
  probe.named_excess:
    title: Excess sectors with a constant pattern
    doc: Those that have advice of their own.
    unit: sector
    value: probe.misaligned_excess + probe.short_rows_excess + probe.strided_excess + probe.field_excess + probe.column_excess
  probe.calls: {title: Calls of the probe, doc: Executed accesses that it would see., unit: inst, sum_over_instructions: executed * (family.global or family.shared or family.local or opcode.LDGSTS)}
  probe.time: {title: Time of the probe's run, doc: An estimate., unit: ns, value: duration + 60 * probe.calls / device__attribute_multiprocessor_count}
  probe.longest: {title: Longest run of the probe, doc: Unless it is asked for., unit: ns, value: 1e8}
  probe.longest_of_a_finding: {title: Longest run of the probe for a warning, doc: If the warning is about sectors or wavefronts., unit: ns, value: 1.5e9}
  probe.is_uneven: {title: The SMs work unevenly, doc: The probe then times the blocks., value: sm.balance < 0.85 and grid.blocks_per_sm > 0.75}
