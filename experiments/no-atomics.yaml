schema: 1
experiment: no-atomics
title: without its atomics
doc: Takes out the atomics on global and shared memory.
cause: atomics
change: remove
instructions: (global_atomic or opcode.ATOMS or retries) * executed
by_line: true
advice: Combine values within each thread, warp and block first, so that fewer atomics remain.
