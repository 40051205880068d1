schema: 1
metrics:
  dram.throughput: {title: DRAM throughput, doc: The share of cycles in which DRAM moved data., unit: share, value: gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed / 100}
  l2.throughput:
    title: L2 throughput
    doc: The use of L2's busiest part, which may be the link between its partitions.
    unit: share
    # lts__throughput already includes the link, so max() does not change the value, and it costs no extra pass. It
    # gives `check` a lower bound while only the link has been measured.
    first_supported:
      - max(lts__throughput.avg.pct_of_peak_sustained_elapsed / 100, l2.link_throughput)
      - lts__throughput.avg.pct_of_peak_sustained_elapsed / 100
  l2.link_throughput:
    title: Link between L2's partitions
    doc: Its use, on chips whose L2 has two. An SM reaches half of all addresses through it.
    unit: share
    value: lts__ltcfabric2ltc_cycles_active.avg.pct_of_peak_sustained_elapsed / 100
  l1.throughput:
    title: L1 and shared memory throughput
    doc: The use of L1's busiest part while its SM was active. Shared memory is part of L1.
    unit: share
    value: min(1, l1tex__throughput.avg.pct_of_peak_sustained_active / 100)
  memory.limit.$name:
    for_each:
      - {name: dram, title: DRAM, use: dram.throughput}
      - {name: l2, title: L2, use: l2.throughput}
      - {name: l1, title: L1 and shared memory, use: 'l1.throughput * min(sm.active, 1)'}
    title: $title
    doc: The part that this unit has in the memory throughput, which leaves out links that the caches' own figures include.
    unit: share
    value: min($use, gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed / 100)
  memory.busiest: {title: Busiest memory unit, doc: The unit that sets the memory throughput., unit: share, largest: [memory.limit.*]}

  dram.bytes_read: {title: DRAM bytes read, doc: Bytes that L2 fetched., unit: byte, first_supported: [dram__bytes_read.sum, dram__bytes_op_read.sum]}
  dram.bytes_written:
    title: DRAM bytes written
    doc: Bytes that L2 wrote back.
    caveat: What is still in L2 when the kernel ends is not counted.
    unit: byte
    first_supported: [dram__bytes_write.sum, dram__bytes_op_write.sum]
  dram.bytes: {title: DRAM bytes, doc: Bytes read and written., unit: byte, value: dram.bytes_read + dram.bytes_written}
  l2.bytes: {title: L2 bytes, doc: 'Bytes asked of L2, in 32-byte sectors. A request to the far partition counts twice.', unit: byte, value: 32 * lts__t_sectors.sum}
  l1.bytes: {title: L1 bytes, doc: 'Bytes asked of L1, in 32-byte sectors, without shared memory.', unit: byte, value: 32 * l1tex__t_sectors.sum}
  $level.bandwidth:
    for_each: [{level: dram, title: DRAM}, {level: l2, title: L2}, {level: l1, title: L1}]
    title: $title bandwidth
    doc: $title bytes over the duration.
    unit: byte/s
    value: $level.bytes / gpu__time_duration.sum * 1e9
  l1.hit_rate:
    title: L1 hit rate
    doc: The share of sectors that L1 already held.
    caveat: A kernel that reads everything once has a low hit rate and needs no other.
    unit: share
    value: l1tex__t_sector_hit_rate.pct / 100
  l2.hit_rate:
    title: L2 hit rate
    doc: The share of sectors that L2 already held.
    caveat: Every store counts as a hit. For a kernel with little traffic it varies widely from run to run.
    unit: share
    value: min(1, lts__t_sector_hit_rate.pct / 100)

  $kind.requests:
    for_each: &accesses
      - {kind: global_load, title: Global load, what: global load, counter: global_op_ld}
      - {kind: global_store, title: Global store, what: global store, counter: global_op_st}
      - {kind: local_load, title: Local load, what: local load, counter: local_op_ld}
      - {kind: local_store, title: Local store, what: local store, counter: local_op_st}
    title: $title requests
    doc: One for each $what of a warp.
    unit: request
    value: l1tex__t_requests_pipe_lsu_mem_$counter.sum
  $kind.sectors:
    for_each: *accesses
    title: $title sectors
    doc: The 32-byte sectors that they touched.
    unit: sector
    value: l1tex__t_sectors_pipe_lsu_mem_$counter.sum
  $kind.sectors_per_request:
    for_each: *accesses
    title: Sectors per $what
    doc: How many 32-byte sectors one warp-wide $what touches.
    caveat: 4 is perfect only for 4-byte accesses. 8 and 16 are perfect for 8 and 16 bytes, and 1 for a single address.
    unit: sector/request
    value: $kind.sectors / $kind.requests
  $kind.efficiency:
    for_each: [{kind: global_load, title: Global load, op: ld}, {kind: global_store, title: Global store, op: st}]
    title: $title efficiency
    doc: The bytes that threads asked for over the bytes in the sectors that were touched.
    caveat: A warp that reads one address uses 4 bytes of a sector, and loses nothing by it.
    unit: share
    value: smsp__sass_average_data_bytes_per_sector_mem_global_op_$op.pct / 100
  global.sectors: {title: Global sectors, doc: Sectors of global loads and stores., unit: sector, value: global_load.sectors + global_store.sectors}
  local.sectors: {title: Local sectors, doc: Sectors of local loads and stores., unit: sector, value: local_load.sectors + local_store.sectors}
  local.bytes: {title: Local memory traffic, doc: Bytes of local loads and stores., unit: byte, value: 32 * local.sectors}
  local.traffic_share: {title: Local share of L1 traffic, doc: Local sectors over local and global ones., unit: share, value: local.sectors / (local.sectors + global.sectors)}
  local.is_spills:
    title: Local memory holds spills
    doc: 1 if most local accesses go to fixed places that are stored and loaded again. Without a disassembly, 0.
    first_supported: [source__static_spill_load_bytes > 0 and source__executed_local_indexed < source__executed_local / 4, 0]

  shared_load.instructions: {title: Shared loads, doc: Warp instructions that load from shared memory., unit: inst, value: smsp__inst_executed_op_shared_ld.sum}
  $kind.wavefronts:
    for_each: &shared [{kind: shared_load, title: Shared load, op: ld}, {kind: shared_store, title: Shared store, op: st}]
    title: $title wavefronts
    doc: The trips through shared memory's 32 banks, one a cycle, that these accesses took.
    caveat: The hardware counts 1 to 4% more than the accesses need.
    unit: wavefront
    value: l1tex__data_pipe_lsu_wavefronts_mem_shared_op_$op.sum
  $kind.bank_conflicts:
    for_each: *shared
    title: $title conflicts (hardware)
    doc: Cycles in which these accesses found a bank busy.
    caveat: It also counts clashes with L1's other traffic, so a conflict-free kernel does not read 0. Trust wavefronts against their ideal.
    value: l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_$op.sum

  atomic.sectors: {title: Atomic sectors at L2, doc: Sectors of atomics and reductions., unit: sector, value: lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum}
  atomic.hottest_slice:
    title: Atomic unit of the busiest L2 slice
    doc: Each address belongs to one slice of L2, which performs its atomics one after another.
    unit: share
    value: lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed / 100
  atomic.average_slice:
    title: Atomic unit of the average L2 slice
    doc: The same use, averaged over all slices.
    unit: share
    value: lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed / 100
