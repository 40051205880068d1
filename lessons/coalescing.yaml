schema: 1
lesson: coalescing
order: 8
title: Sectors for each global load
text: |
  Global memory moves in sectors of 32 bytes. A warp's load is one request, and costs every sector that any of its 32 threads touches.
program: warpgauge-lessons
source: coalescing.cuh
parameter: {name: stride, title: floats in a record, min: 1, max: 64, values: [1..32]}
steps:
  - title: An array of records
    kernel: array_of_records
    example: 4
    predictions:
      - measure: global_load.sectors_per_request
        predict: min(32 * 4 * stride / 32, 32)
        because: The warp spans 32 records of 4 x stride bytes. From stride 8 on, each thread has a sector to itself, and it can get no worse.
        tolerance: exact
        plot: linear
      - measure: global_load.requests
        predict: launch__thread_count / 32
        because: One for each warp, whatever the stride. The code is the same; only its addresses differ.
        tolerance: exact
        ask: true
    show: [duration]
    accesses: true
    conclusion: At 32 sectors, the warp fetches 1,024 bytes to use 128.
  - title: "The fix: a record of arrays"
    kernel: record_of_arrays
    example: 4
    predictions:
      - measure: global_load.sectors_per_request
        predict: 32 * 4 / 32
        because: Neighbouring threads read neighbouring floats, however many fields there are.
        tolerance: exact
    conclusion: Four sectors are perfect for 4-byte loads. For 8-byte and 16-byte loads, 8 and 16 are.
  - title: Records of 8 floats, timed
    kernel: array_of_records
    value: 8
    keep:
      strided: {title: the time with records of 8 floats, unit: ns, value: duration}
  - title: What the fix gains
    kernel: record_of_arrays
    value: 8
    text: >-
      Any launch takes 2.5 us to start and end. Take the rest of the time to follow the sectors that a warp loads and stores,
      but the GPU starts at most one block every 0.6 ns.
    let:
      by_sectors: {title: 'The load falls from 32 sectors to 4, and the store stays at 4.', unit: ns, value: (strided - 2500) * (4 + 4) / (32 + 4)}
      by_blocks: {title: Starting the blocks., unit: ns, value: 0.6 * launch__grid_size}
    predictions:
      - measure: strided / duration
        title: The gain
        unit: x
        predict: strided / (max(by_sectors, by_blocks) + 2500)
        because: The longer of the two sets the new time. Removing one limit gains only as much as the next allows.
        tolerance: 20%
    show: [duration]
