schema: 1
experiment: no-stores
title: without its global stores
doc: Takes out the stores to global memory.
cause: global stores
change: remove
instructions: global_store * max(executed, global_sectors)
by_line: true
advice: Store each result once, and let a warp fill whole sectors.
