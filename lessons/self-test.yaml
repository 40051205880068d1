schema: 1
lesson: self-test
listed: false
title: What 'warpgauge doctor --self-test' measures
program: warpgauge-lessons
source: [roofline.cuh, coalescing.cuh, bank-conflicts.cuh, divergence.cuh, occupancy.cuh]
parameter: {name: size, title: each kernel's own setting, min: 1, max: 1, values: [1]}
steps:
  - title: SAXPY
    kernel: saxpy
    value: 1
    predictions:
      - {measure: roofline.fp32.operations, predict: 8 * launch__thread_count, because: Two for each of four elements., tolerance: exact}
      - {measure: dram.bytes_read, predict: 32 * launch__thread_count, because: Two vectors of 16 bytes., tolerance: 5%}
      - measure: dram.bandwidth / roofline.dram_bandwidth
        title: share of the DRAM roof
        unit: share
        predict: 0.88
        because: A plain stream nearly fills the bus.
        tolerance: 12%
  - title: Multiply-adds
    kernel: horner
    value: 2048
    predictions:
      - {measure: roofline.fp32.rate / roofline.fp32.roof, title: share of the FP32 roof, unit: share, predict: 0.88, because: The loop takes a few issue slots., tolerance: 13%}
  - title: Matrix product
    kernel: tile_product
    value: 2048
    predictions:
      - measure: roofline.tensor_fp16.operations
        predict: launch__thread_count / 32 * 2048 * 2 * 16 * 16 * 16
        because: One MMA for each warp and round.
        tolerance: exact
      - measure: roofline.tensor_fp16.rate / roofline.tensor_fp16.roof
        title: share of the tensor roof
        unit: share
        predict: if(device__attribute_compute_capability_major == 9, 0.62, if(device__attribute_compute_capability_major == 10, 0.25, 0.82))
        because: WMMA reaches about two thirds of Hopper's roof. We assume a quarter on compute capability 10, and most of it elsewhere.
        tolerance: 22%
  - title: Stride 4
    kernel: array_of_records
    value: 4
    predictions:
      - {measure: global_load.sectors_per_request, predict: 16, because: A warp spans 512 bytes., tolerance: exact}
  - title: 8-way conflict
    kernel: column
    value: 8
    predictions:
      - measure: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared
        predict: 8 * 1024 * launch__grid_size
        because: Eight for each of a warp's accesses.
        tolerance: exact
  - title: Divergent branch
    kernel: by_thread
    value: 32
    predictions:
      - {measure: roofline.fp32.operations, predict: 64 * 32, because: Each thread takes one path., tolerance: exact}
  - title: Large tiles
    kernel: tiled
    launch: small_blocks
    value: 24
    predictions:
      - {measure: occupancy.achieved, predict: occupancy.theoretical, because: Every slot that can be filled is., tolerance: 10%}
