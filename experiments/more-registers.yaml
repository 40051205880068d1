schema: 1
experiment: more-registers
title: with as many registers as a block can have
doc: Compiles the kernel's PTX again, without its register limit.
cause: register spills
change: recompile
registers: registers.most_for_a_block
when: source__static_spill_load_bytes > 0 and mix.local > 0.01 and registers.most_for_a_block > launch__registers_per_thread
advice: Allow {registers.most_for_a_block} with __maxnreg__ or __launch_bounds__ (Triton's maxnreg). It gave the same result.
