schema: 1
section: Occupancy
title: Occupancy
doc: How many warps an SM holds, what limits that, and what would raise it.
order: 40
sets: [basic, detailed, full]
groups:
  - show: bars
    metrics: [occupancy.theoretical, occupancy.achieved, sm.balance]
  - metrics: [occupancy.blocks, launch__waves_per_multiprocessor]
  - title: Blocks allowed by
    metrics: [launch__occupancy_limit_registers, launch__occupancy_limit_shared_mem, launch__occupancy_limit_warps,
              launch__occupancy_limit_blocks]
remarks:
  - when: occupancy.next_step <= 1 and launch__occupancy_limit_registers <= occupancy.blocks and launch__occupancy_limit_blocks > occupancy.blocks
    text: The next step, {occupancy.next_step}, needs at most {launch__occupancy_next_registers} per thread.
  - when: occupancy.next_step <= 1 and launch__occupancy_limit_shared_mem <= occupancy.blocks and launch__occupancy_limit_blocks > occupancy.blocks
    text: The next step, {occupancy.next_step}, needs at most {launch__occupancy_next_shared_mem} of shared memory per block.
  - when: launch__occupancy_at_best_block_size > occupancy.theoretical
    text: Blocks of {launch__occupancy_best_block_size} would allow {launch__occupancy_at_best_block_size}, if their shared memory stayed the same.
