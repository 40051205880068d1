schema: 1
experiment: fewer-registers
title: with a register limit that fits one more block
doc: Compiles the kernel's PTX again, with the most registers that let one more block fit on an SM.
cause: too few warps
change: recompile
registers: launch__occupancy_next_registers
when: launch__occupancy_limit_registers <= occupancy.blocks and occupancy.theoretical <= 0.5 and occupancy.cap_fits and not product.on_tensor_cores
advice: Cap the kernel at {launch__occupancy_next_registers} with __maxnreg__ or __launch_bounds__ (Triton's maxnreg). It gave the same result.
