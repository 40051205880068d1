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
    predictions:
      - &wavefronts
        measure: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared / 2
        title: Wavefronts for each of the two accesses
        unit: wavefront
        predict: >-
          if(stride == 32 * floor(stride / 32), 32, if(stride == 16 * floor(stride / 16), 16,
          if(stride == 8 * floor(stride / 8), 8, if(stride == 4 * floor(stride / 4), 4,
          if(stride == 2 * floor(stride / 2), 2, 1)))))
        because: >-
          Thread t uses bank t x stride mod 32. That reaches 32 / gcd(stride, 32) banks, so each of them serves
          gcd(stride, 32) threads. The gcd is the largest power of two, up to 32, that divides the stride.
        tolerance: exact
        plot: linear
      - measure: shared_load.instructions
        predict: launch__thread_count / 32
        because: One for each warp, whatever the stride. Counting instructions does not reveal a conflict.
        tolerance: exact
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
