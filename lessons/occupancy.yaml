schema: 1
lesson: occupancy
order: 2
title: How many warps fit on an SM
text: |
  An SM takes whole blocks until one of its resources runs out: warp slots, block slots, registers or shared memory. A warp has 32 threads, and takes one warp slot. Occupancy is the share of the warp slots that are filled.
program: warpgauge-lessons
source: occupancy.cuh
parameter: {name: kib, title: KiB of shared memory in a block, min: 2, max: 48, values: [4, 8, 16, 24, 32, 40, 48]}
steps:
  - title: Small blocks with a large tile
    kernel: tiled
    launch: small_blocks
    helpers: [stay]
    example: 32
    text: Each block has 128 threads and a tile of `kib` KiB. The driver adds a little shared memory to each. The kernel needs too few registers for them to matter.
    let: &limits
      by_shared:
        title: Blocks that fit in shared memory. The driver adds a little to each.
        value: floor(device__attribute_max_shared_memory_per_multiprocessor / (1024 * kib + device__attribute_reserved_shared_memory_per_block))
      by_warps: {title: Blocks that fit in the warp slots., value: floor(occupancy.warp_slots / (launch__block_size / 32))}
      blocks: {title: The scarcest resource decides., value: 'min(by_shared, by_warps, device__attribute_max_blocks_per_multiprocessor)'}
    predictions: &predictions
      - measure: occupancy.achieved
        predict: blocks * launch__block_size / 32 / occupancy.warp_slots
        because: The resident blocks' warps over the warp slots. A slot stands empty for a moment between two blocks, and in a last, partial wave.
        tolerance: 10%
        plot: steps
      - measure: launch__occupancy_limit_driver
        title: Resident blocks, by the driver's count
        predict: blocks
        because: The driver does the same sum.
        tolerance: exact
        ask: true
    conclusion: Occupancy falls in steps, because only whole blocks fit.
  - title: "The fix: more threads share each tile"
    kernel: tiled
    launch: large_blocks
    example: 32
    text: The same kernel and tile, with 512 threads in a block.
    let: *limits
    predictions: *predictions
    conclusion: What counts is shared memory for each thread. Occupancy is only a means, though; the latency-hiding lesson shows how much of it a kernel needs.
