schema: 1
lesson: busy-is-not-useful
order: 11
title: Busy is not useful, or one sum in four versions
text: |
  A kernel can keep the GPU busy with work that its result does not need. Its floor is the time for the needed work: the bytes that must move, and the arithmetic that must be done. Its time account says where the rest goes.
program: warpgauge-lessons
source: busy-is-not-useful.cuh
parameter: {name: each, title: floats that a thread adds on its own, min: 1, max: 16, values: [2, 3, 4, 8, 16]}
steps:
  - title: Busy
    kernel: sum_by_remainder
    value: 1
    text: >-
      The task is to read one float for each thread, and add them. DRAM moves its bus's width twice a clock, about 88% of the
      time. Any launch also takes 2.5 us to start and end.
    let:
      bytes: {title: Four for each thread., unit: byte, value: 4 * launch__thread_count}
      bandwidth: &bandwidth
        title: What DRAM can sustain.
        unit: byte/s
        value: 0.88 * 2 * 1000 * device__attribute_memory_clock_rate * device__attribute_global_memory_bus_width / 8
    predictions:
      - measure: dram.bytes_read
        predict: bytes
        because: Each float is read once.
        tolerance: 3%
      - measure: duration.floor / 1000
        title: The floor of the task
        unit: us
        predict: bytes / bandwidth * 1e6 + 2.5
        because: The time for the bytes, and to start and end. One addition for each float hides behind that.
        tolerance: 15%
        ask: true
    keep:
      first_time: {title: the first version's time, unit: ns, value: duration}
      division_time: {title: the time that it should save without the remainder, unit: ns, value: duration * (1 - remaining.without_division)}
    show: &busy [duration, sol.compute, work.needed_share]
    account: true
    conclusion: >-
      Compute is at {=sol.compute} of its peak, which looks fine. But only {=work.needed_share} of the instructions add the
      floats, and the kernel takes {=headroom} its floor.
  - title: "The fix for the largest part: no remainder"
    kernel: sum_by_halves
    helpers: [add_by_halves]
    value: 1
    text: The GPU has no divider, so % by a variable takes some twenty instructions. This version needs none.
    predictions:
      - measure: first_time / duration
        title: The gain over the first version
        unit: x
        predict: first_time / (first_time - division_time)
        because: That time goes. It is more than the remainder's part of the account, where it shares the blame with the tree.
        tolerance: 30%
    keep:
      second_time: {title: the second version's time, unit: ns, value: duration}
    show: *busy
    account: true
    conclusion: The tree is left. Every float still pays for a thread that passes nine barriers.
  - title: Fewer trees
    kernel: sum_several
    example: 2
    text: A block takes about as long as before, most of it in the tree, and there are `each` times fewer blocks.
    let: &floor
      bandwidth: *bandwidth
      job_floor: {title: 'The floor of the task, as in step 1.', unit: ns, value: 4 * each * launch__thread_count / bandwidth * 1e9 + 2500}
    predictions:
      - measure: duration / 1000
        title: Duration
        unit: us
        predict: max(second_time / each, job_floor) / 1000
        because: The time falls with the number of blocks, until the bytes are the limit.
        tolerance: 30%
        plot: linear
    show: [sol.compute, dram.throughput]
    account: true
    conclusion: As the kernel gets faster, compute gets less busy.
  - title: At the floor
    kernel: sum_at_the_floor
    value: 32
    text: Each thread adds 32 floats.
    let: *floor
    predictions:
      - measure: first_time / duration
        title: The gain over the first version
        unit: x
        predict: first_time / job_floor
        because: Only the needed work is left, so the whole gain is the first version's headroom. It can be a little more, since a kernel that only reads uses DRAM better than the floor assumes.
        tolerance: 25%
    show: *busy
    account: true
    conclusion: Compute is now at {=sol.compute}, and nothing is wrong. Only reading fewer bytes could gain more.
