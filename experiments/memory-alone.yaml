schema: 1
experiment: memory-alone
title: with memory alone
doc: Takes out the arithmetic on the data. Indexing, accesses and barriers stay.
change: remove
instructions: (per_thread or from_memory) * (arithmetic or opcode.HMMA or opcode.IMMA or opcode.DMMA or opcode.SHFL) * (floating or family.tensor or from_memory or reaches_result) * (not reaches_address) * executed
when: work.warpgroup_mma == 0
