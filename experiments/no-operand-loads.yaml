schema: 1
experiment: no-operand-loads
title: without its loads into registers
doc: Takes out the loads from global and shared memory that the arithmetic waits for.
change: remove
instructions: (operand_load or opcode.LDSM) * executed
fix: may-gain-more  # more results in a thread share their indexing and their barriers too
only_for_rules: true
