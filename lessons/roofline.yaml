schema: 1
lesson: roofline
order: 1
title: Two roofs, from SAXPY to the tensor cores
text: |
  A kernel can go no faster than its bytes arrive, and no faster than the SMs compute. Which limit it meets depends on its intensity: the operations that it does for each byte of DRAM traffic.
program: warpgauge-lessons
source: roofline.cuh
parameter: {name: rounds, title: operations on the same data, min: 1, max: 2048, values: [1, 4, 16, 64, 256, 512]}
# The hardware's peaks, at the clock that it ran at.
given: [roofline.fp32.roof, roofline.tensor_fp16.roof]
steps:
  - title: SAXPY
    kernel: saxpy
    value: 1
    text: Each element takes one multiply-add, which counts as two operations. It reads two floats and writes one. DRAM moves its bus's width twice a clock, about 90% of the time.
    let:
      bandwidth: &bandwidth
        title: The bus moves its width twice a clock. Refresh and turning around leave about 90% of that.
        unit: byte/s
        value: 0.9 * 2 * 1000 * device__attribute_memory_clock_rate * device__attribute_global_memory_bus_width / 8
    predictions:
      - measure: roofline.fp32.intensity
        predict: 2 / 12
        because: Two operations for 12 bytes. Writes wait in L2 before they reach DRAM, which blurs the count a little.
        tolerance: 8%
      - measure: roofline.fp32.operations
        predict: 2 * 4 * launch__thread_count
        because: Two operations on each of a thread's four elements.
        tolerance: exact
      - measure: roofline.fp32.rate
        title: FP32 rate
        predict: bandwidth / 6
        because: Every byte that arrives pays for a sixth of an operation.
        tolerance: 10%
        ask: true
    show: [dram.bandwidth, roofline.fp32.roof]
    conclusion: SAXPY reaches {=roofline.fp32.rate / roofline.fp32.roof|share} of the FP32 roof, and yet no tuning can make it much faster. It needs more work for each byte.
  - title: "The fix: more work for each byte"
    kernel: horner
    example: 16
    text: The traffic stays the same while the arithmetic grows, as when several kernels are fused into one.
    let:
      bandwidth: *bandwidth
      intensity: {title: 'Two operations a round, for 12 bytes.', unit: FLOP/byte, value: 2 * rounds / 12}
    predictions:
      - measure: roofline.fp32.rate
        title: FP32 rate
        predict: min(intensity * bandwidth, roofline.fp32.roof)
        because: The lower of the two roofs. A real kernel rounds off the corner between them, where neither limit hides behind the other.
        tolerance: 25%
        plot: log
        against: intensity
      - measure: roofline.fp32.ridge / 0.9
        title: The ridge
        unit: FLOP/byte
        predict: roofline.fp32.roof / bandwidth
        because: The intensity at which the two roofs meet.
        tolerance: 5%
        ask: true
    conclusion: Left of the ridge at {=roofline.fp32.roof / bandwidth|FLOP/byte}, extra arithmetic is nearly free. Right of it, only a higher roof helps.
  - title: "A higher roof: the tensor cores"
    kernel: tile_product
    example: 256
    text: One MMA is 16 x 16 x 16 multiply-adds, and a tile is 512 bytes. On Hopper, WMMA reaches about two thirds of the tensor roof.
    let:
      bandwidth: *bandwidth
      intensity:
        title: One MMA is 16 x 16 x 16 multiply-adds. Three tiles of 512 bytes move.
        unit: FLOP/byte
        value: rounds * 2 * 16 * 16 * 16 / (3 * 512)
      roof:
        title: On Hopper, only warpgroup MMA reaches the tensor roof. WMMA stops at about two thirds.
        unit: FLOP/s
        value: roofline.tensor_fp16.roof * if(device__attribute_compute_capability_major == 9, 2 / 3, 1)
    predictions:
      - measure: roofline.tensor_fp16.rate
        title: Tensor FP16 rate
        predict: min(intensity * bandwidth, roof)
        because: The same slope as before, under a higher roof.
        tolerance: 25%
        plot: log
        against: intensity
      - measure: roofline.tensor_fp16.operations
        predict: launch__thread_count / 32 * rounds * 2 * 16 * 16 * 16
        because: Each warp does one MMA per round.
        tolerance: exact
    conclusion: >-
      Tensor cores begin to pay at the FP32 ridge, {=roofline.fp32.roof / bandwidth|FLOP/byte}: from there on, the bytes allow
      more than the FP32 roof. They reach their own roof only at {=roof / bandwidth|FLOP/byte}, which is why matrix
      multiplication is tiled.
