schema: 1
experiment: no-loads
title: without its global loads
doc: Takes out the loads from global memory.
cause: global loads
change: remove
instructions: global_load * max(executed, global_sectors)
by_line: true
advice: Load earlier, so that the wait overlaps other work, or keep what is read again in registers or shared memory.
