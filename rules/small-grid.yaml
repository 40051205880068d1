schema: 1
rule: small-grid
title: The grid leaves SMs without work
cause: idle SMs
severity: warning
doc: The grid has fewer blocks than the GPU has SMs.
caveat: A small kernel that runs beside others on other streams may fill the GPU with them.
sections: [LaunchStats]
thresholds:
  max_fill: {value: 0.75, why: Persistent and clustered kernels leave a few SMs unused on purpose.}
  min_duration_ns: {value: 10000, why: A shorter kernel is bound by its launch wherever it runs.}
when: launch__grid_size < max_fill * device__attribute_multiprocessor_count
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for more blocks to help.}
  - {when: grid.blocks_per_sm > 0.2 and dram.throughput > 0.6, text: DRAM is near its peak all the same.}
message: The grid has only {launch__grid_size} for {device__attribute_multiprocessor_count}.
advice: Split the work into more blocks, with fewer threads or less work in each, or run several such kernels on different streams.
cases:
  - {when: sm.active < 1, text: 'As it is, the SMs are active {sm.active} of the time.'}
advice_for:
  triton: >-
    Launch more programs: use smaller BLOCK sizes, or split the reduced dimension over an axis of the grid.
  library: The problem is too small for this GPU. Batch several into one call, or run them on different streams.
estimate: 1 / remaining.with_full_grid
model: Time falls in proportion as the SMs and their warp slots fill. The busiest unit bounds the gain.
location: {metric: work.instructions}
examples:
  - {given: {launch__grid_size: 4, device__attribute_multiprocessor_count: 132, duration: 135000}, expect: fires, severity: warning}
  - {given: {launch__grid_size: 1, device__attribute_multiprocessor_count: 132, duration: 2000}, expect: fires, severity: info}
  - {given: {launch__grid_size: 128, device__attribute_multiprocessor_count: 132}, expect: clear}
