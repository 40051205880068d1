schema: 1
lesson: overlap
order: 13
title: Memory and arithmetic, alone and together
text: |
  A kernel moves bytes and computes. If the two take turns, their times add up. If they overlap, the kernel takes only the longer of them. To see which, the profiler times the kernel twice more: once with its arithmetic taken out, and once with its loads and stores taken out.
program: warpgauge-lessons
source: overlap.cuh
parameter: {name: fmas, title: multiply-adds on each element, min: 16, max: 384, multiple_of: 16, values: [16, 48, 80, 128, 256, 384]}
# The hardware's peak, at the clock that it ran at.
given: [roofline.fp32.roof]
steps:
  - title: Each part alone
    kernel: load_work_store
    example: 128
    text: Each thread reads 16 bytes and writes 16. DRAM moves its bus's width twice a clock, about 90% of the time. A multiply-add counts as two operations, and a thread's other instructions take as long as about four more on each element.
    let:
      bandwidth: &bandwidth
        title: The bus moves its width twice a clock, about 90% of the time.
        unit: byte/s
        value: 0.9 * 2 * 1000 * device__attribute_memory_clock_rate * device__attribute_global_memory_bus_width / 8
      moving: &moving {title: 32 bytes for each thread., unit: ns, value: 32 * launch__thread_count / bandwidth * 1e9}
      computing: &computing
        title: Four elements for each thread, at the FP32 roof.
        unit: ns
        value: 2 * 4 * (fmas + 4) * launch__thread_count / roofline.fp32.roof * 1e9
    predictions:
      - measure: experiment.memory_alone
        predict: moving
        because: Without its arithmetic the kernel is a copy, whatever the number of multiply-adds.
        tolerance: 20%
      - measure: experiment.arithmetic_alone
        predict: computing
        because: Without loads, no warp waits and the FP32 lanes stay full. Starting the blocks takes time too, which shows where there is little arithmetic.
        tolerance: 35%
        plot: linear
        ask: true
    conclusion: One time is fixed and the other grows. They are equal at about {=roofline.fp32.roof / bandwidth * 4 - 4} multiply-adds on each element, the balance point.
  - title: One block at a time
    kernel: load_work_store
    launch: one_block_at_a_time
    value: 80
    text: Near the balance point, with room for only one block of 1,024 threads on each SM. The next block starts when the last warp of this one is done.
    predictions:
      - measure: duration / max(experiment.memory_alone, experiment.arithmetic_alone)
        title: The duration over the longer part
        unit: x
        predict: 1.3
        because: The warps get their data one after another, so the first compute while the last still wait. But nothing hides a block's first wait or its last arithmetic. The result lies between 1, for perfect overlap, and 2, for none; a third of the way is a rule of thumb.
        tolerance: 20%
    show: &parts [duration, experiment.memory_alone, experiment.arithmetic_alone, overlap]
    conclusion: The overlap is 100% if the duration equals the longer part, and 0 if it equals their sum. Here it is {=overlap|share}.
  - title: "The fix: several blocks on each SM"
    kernel: load_work_store
    example: 80
    text: Blocks of 256 threads fill every warp slot. They start and end at different times, so some compute while others wait for their loads.
    let:
      bandwidth: *bandwidth
      moving: *moving
      computing: *computing
    predictions:
      - measure: duration
        predict: max(moving, computing)
        because: The shorter part hides behind the longer one. Near the balance point neither has time to spare, so expect a little more there.
        tolerance: 35%
        plot: linear
      - measure: duration / max(experiment.memory_alone, experiment.arithmetic_alone)
        title: The duration over the longer part
        unit: x
        predict: 1
        because: With perfect overlap, the shorter part costs nothing.
        tolerance: 35%
    show: *parts
    conclusion: Where the parts overlap well, only work on the longer one pays. Even taking the shorter one out altogether would gain little.
  - title: The overlap at the balance point
    kernel: load_work_store
    value: 80
    text: Overlap is worth most where the parts are equal, since it can halve the time. It is also hardest there, since DRAM and the FP32 lanes must both be busy all the time.
    predictions:
      - measure: overlap
        predict: 0.8
        because: Nothing makes the warps take turns evenly. At some moments too few have loads in flight, and at others too few have data, so about a fifth of the shorter part stays exposed. That figure is a rule of thumb.
        tolerance: 30%
    show: [duration, experiment.memory_alone, experiment.arithmetic_alone]
    conclusion: Perfect overlap would give {=max(experiment.memory_alone, experiment.arithmetic_alone)|ns}. To come nearer, a kernel loads its next data before it computes on the present ones.
