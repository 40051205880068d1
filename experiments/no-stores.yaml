schema: 1
experiment: no-stores
title: without its global stores
doc: Takes out the stores to global memory.
cause: global stores
change: remove
instructions: global_store * max(executed, global_sectors)
by_line: true
needed: needed.time.dram * dram.bytes_written / max(dram.bytes, 1)
advice: Store each result once, and let a warp fill whole sectors.
