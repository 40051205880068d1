schema: 1
experiment: no-shared
title: without its shared accesses
doc: Takes out the loads and stores of shared memory.
cause: shared accesses
change: remove
instructions: (family.shared and not opcode.ATOMS) * max(executed, shared_wavefronts)
by_line: true
advice: Keep reused values in registers, access 16 bytes at once, or exchange values by shuffles.
