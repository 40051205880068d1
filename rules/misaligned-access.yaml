schema: 1
rule: misaligned-access
title: Contiguous accesses start inside a sector
severity: info
doc: A warp's addresses are contiguous, but begin past the start of a 32-byte sector, so they reach into one more.
caveat: The next warp uses the rest of that sector, so caches hide most of the cost. It needs the address probe.
sections: [MemoryWorkloadAnalysis, SourceCounters]
thresholds:
  min_share: {value: 0.08, why: Less is a few rows at the edges.}
applies: smsp__sass_sectors_mem_global > 0
when: source__excess_global_sectors > 0 and probe.misaligned_excess > min_share * smsp__sass_sectors_mem_global
message: Misaligned starts add {probe.misaligned_excess} to those that the accesses need.
advice: Start each row at a multiple of 32 bytes, as cudaMallocPitch does. A start that is a multiple of 16 also allows 16-byte accesses.
location: {metric: probe.misaligned_excess, excess: global_sectors}
examples:
  - {given: {source__excess_global_sectors: 1e6, probe.misaligned_excess: 1e6, smsp__sass_sectors_mem_global: 9e6}, expect: fires}
  - {given: {source__excess_global_sectors: 1e6, probe.misaligned_excess: 0, smsp__sass_sectors_mem_global: 9e6}, expect: clear}
