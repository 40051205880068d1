schema: 1
experiment: no-operand-loads
title: without its loads into registers
doc: Takes out the loads from global and shared memory that the arithmetic waits for.
change: remove
instructions: (operand_load or opcode.LDSM) * executed
only_for_rules: true
