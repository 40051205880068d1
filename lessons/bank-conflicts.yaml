schema: 1
lesson: bank-conflicts
order: 9
title: Wavefronts for each shared access
text: |
  Shared memory has 32 banks, and word i is in bank i mod 32. A bank serves one word a cycle. If a warp's threads want different words of one bank, the access is split into several wavefronts.
program: warpgauge-lessons
source: bank-conflicts.cuh
parameter: {name: stride, title: floats in a row, min: 1, max: 64, values: [1..33]}
steps:
  - title: Down a column
    kernel: column
    example: 12
    accesses: true
    text: Each block is one warp, which makes 1,024 accesses. An SM's shared memory serves one wavefront a cycle.
    let:
      ways: {title: The threads that share a bank., value: 'gcd(stride, 32)'}
    predictions:
      - &wavefronts
        measure: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared / 1024 / launch__grid_size
        title: Wavefronts for each access
        unit: wavefront
        predict: ways
        because: >-
          Thread t uses bank t x stride mod 32. That reaches 32 / gcd(stride, 32) banks, so each of them serves
          gcd(stride, 32) threads.
        tolerance: exact
        plot: steps
      - measure: shared_load.instructions
        title: Shared load instructions, summed over all warps of the grid
        predict: 1023 * launch__grid_size
        because: 1,023 for each warp, whatever the stride. Counting instructions does not reveal a conflict.
        tolerance: exact
        ask: true
      - measure: sm__cycles_active.avg
        title: Cycles that an SM works
        unit: cycle
        predict: launch__grid_size / device__attribute_multiprocessor_count * 1024 * ways
        because: One for each wavefront of its warps.
        tolerance: 25%
        ask: true
    show: [duration]
    conclusion: The size of the stride does not matter, only its factors of two. 32 is the worst, and 33 is perfect.
  - title: "The fix: pad each row"
    kernel: padded_column
    example: 32
    predictions:
      - <<: *wavefronts
        predict: 1
        because: An odd stride has no factor in common with 32, so the 32 threads reach 32 banks.
        plot: null
    conclusion: This is why a transpose declares tile[32][33].
  - title: The worst case, timed
    kernel: column
    value: 32
    text: The stride is 32.
    keep:
      unpadded: {title: the time without padding, unit: ns, value: duration}
  - title: What the padding gains
    kernel: padded_column
    value: 32
    text: The stride is 32 again. Whatever a launch does, it also takes about 3 us to start and end.
    predictions:
      - measure: unpadded / duration
        title: The gain
        unit: x
        predict: unpadded / ((unpadded - 3000) / 32 + 3000)
        because: The accesses get 32 times faster, and starting and ending do not.
        tolerance: 25%
    show: [duration]
