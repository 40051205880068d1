schema: 1
experiment: no-conflicts
title: without bank conflicts
doc: Gives all lanes of each conflicting shared access one address, which takes one wavefront.
cause: bank conflicts
change: broadcast
instructions: (excess_wavefronts > 0.1 * shared_wavefronts and not opcode.ATOMS and not opcode.LDGSTS) * excess_wavefronts
by_line: true
advice: Pad each row of the tile, or swizzle the column with the row.
