schema: 1
experiment: arithmetic-alone
title: with arithmetic alone
doc: Takes out the accesses to global, shared and local memory, and the barriers and fences.
change: remove
instructions: (global_load or global_store or global_atomic or family.shared or family.local or opcode.BAR or fence or retries) * executed
