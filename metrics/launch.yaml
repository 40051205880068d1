schema: 1
roles: {duration: duration, clock: clock, spread: launch__timed_spread, compute: sol.compute, memory: sol.memory,
        occupancy: occupancy.achieved, instructions: instructions.warp, repeatable: instructions.repeatable,
        steady_duration: duration.steady, steady_clock: clock.steady, steady_spread: launch__timed_middle_spread}
metrics:
  gpu__time_duration.sum: {title: Duration (counter), unit: ns}
  duration:
    title: Duration
    doc: How long the kernel ran, alone on the GPU. Without counters, it is the median of the timed repeats.
    caveat: >-
      A short kernel reads about 2 us longer than inside the program: one of 1.3 us as 3.5 us. A replay starts on an
      idle GPU with L2 evicted, so its code, its arguments and its data each come from DRAM, and the counters also time
      its start and end. `--cache-control none` keeps the cache, and `warpgauge launches` times the program undisturbed.
    unit: ns
    first_supported: [gpu__time_duration.sum, launch__timed_median]
  duration.steady:
    title: Duration for comparisons
    doc: The shorter of the counted duration and the median timed repeat, so that one disturbed pass is no regression.
    unit: ns
    first_supported: ['min(gpu__time_duration.sum, launch__timed_median)', duration]
  clock:
    title: SM clock (measured)
    doc: The SM clock while the kernel ran. warpgauge never sets it.
    caveat: If the GPU is time-sliced with other processes, the kernel's duration includes their time but its cycles do not, so this figure is too low.
    unit: Hz
    value: sm__cycles_elapsed.avg.per_second
  clock.steady:
    title: Clock for comparisons
    doc: The counted cycles over the duration for comparisons, so that one interrupted pass is no lower clock.
    unit: Hz
    first_supported: ['min(clock * duration / duration.steady, max(clock, 1000 * device__attribute_clock_rate))', clock]
  cycles: {title: Elapsed cycles, doc: The duration in SM cycles., unit: cycle, value: sm__cycles_elapsed.max}
  launch__timed_median:
    title: Median of the timed repeats
    doc: The median of a few replays timed with CUDA events, or in application replay, of runs that count only the duration.
    caveat: Events add 2 to 5 us.
    unit: ns
  launch__timed_spread:
    title: Duration spread
    doc: The longest of the timed repeats less the shortest, over their median.
    unit: share
    may_exceed_one: true
  launch__timed_middle_spread:
    title: Spread of the middle half
    doc: The same without a quarter of the repeats at either end, so that one outlier does not widen it. Comparisons use it.
    unit: share
    may_exceed_one: true
  launch__grid_size: {title: Grid size, unit: block, doc: Blocks in the grid.}
  launch__block_size: {title: Block size, unit: thread, doc: Threads in a block.}
  launch__thread_count: {title: Threads, unit: thread, doc: Threads in the grid.}
  launch__cluster_size: {title: Cluster size, unit: block, doc: Blocks in a thread block cluster; 1 without clusters.}
  launch__resident_clusters:
    title: Resident clusters
    doc: Clusters that the GPU holds at once, by cuOccupancyMaxActiveClusters. Each must fit into one GPC, so some SMs can stay empty.
  launch__max_block_size: {title: Largest block, unit: thread, doc: The most threads that the kernel's launch bounds and registers allow.}
  launch__shared_mem_carveout: {title: Carve-out, unit: share, doc: The share of the SM's shared memory that a launch attribute asks for.}
  launch__managed_bytes: {title: Managed memory in reach, unit: byte, doc: From the pointer arguments to the ends of their allocations.}
  launch__cooperative: {title: Cooperative launch, doc: 1 for a cooperative launch.}
  launch__registers_per_thread: {title: Registers per thread, unit: register, doc: As the compiler allocated them.}
  launch__shared_mem_per_block_static: {title: Static shared memory, unit: byte, doc: Declared with __shared__.}
  launch__shared_mem_per_block_dynamic: {title: Dynamic shared memory, unit: byte, doc: Asked for at the launch.}
  launch__shared_mem_per_block_allocated:
    title: Shared memory per block
    doc: Static and dynamic shared memory plus the driver's own, rounded up as the SM allocates it.
    unit: byte
  launch__local_mem_per_thread: {title: Local memory per thread, unit: byte, doc: 'The stack, with its arrays and spills.'}
  launch__waves_per_multiprocessor:
    title: Waves
    doc: How many times the grid fills every block slot of the GPU that its blocks or clusters can use. The last, partial wave leaves slots empty.
    unit: wave
  launch__occupancy_limit_registers: {title: registers, unit: block/SM, doc: Blocks that an SM's registers can hold.}
  launch__occupancy_limit_shared_mem: {title: shared memory, unit: block/SM, doc: Blocks that an SM's shared memory can hold.}
  launch__occupancy_limit_warps: {title: block size, unit: block/SM, doc: Blocks of this size that an SM's warp slots can hold.}
  launch__occupancy_limit_blocks: {title: block slots, unit: block/SM, doc: Blocks that an SM can hold at all.}
  launch__occupancy_limit_driver: {title: The driver's count, unit: block/SM, doc: Resident blocks by cuOccupancyMaxActiveBlocksPerMultiprocessor.}
  launch__occupancy_limit_other:
    title: barriers or the shared-memory carve-out
    doc: The driver's count of resident blocks, where it is below the other four limits.
    unit: block/SM
  launch__occupancy_next_registers: {title: Registers for one more block, unit: register, doc: The most registers per thread with which one more block fits.}
  launch__occupancy_next_shared_mem: {title: Shared memory for one more block, unit: byte, doc: The most shared memory per block with which one more block fits.}
  launch__occupancy_best_block_size: {title: Best block size, unit: thread, doc: 'The block size, nearest to this one, that gives the most resident warps with the same registers and shared memory.'}
  launch__occupancy_at_best_block_size: {title: Occupancy at the best block size, unit: share, doc: The theoretical occupancy with that block size.}
  device__attribute_$name:
    for_each:
      - {name: multiprocessor_count, title: SMs, unit: SM}
      - {name: compute_capability_major, title: Compute capability (major), unit: ''}
      - {name: compute_capability_minor, title: Compute capability (minor), unit: ''}
      - {name: warp_size, title: Warp size, unit: thread}
      - {name: max_threads_per_block, title: Most threads in a block, unit: thread}
      - {name: max_threads_per_multiprocessor, title: Most threads on an SM, unit: thread}
      - {name: max_blocks_per_multiprocessor, title: Most blocks on an SM, unit: block}
      - {name: max_registers_per_multiprocessor, title: Registers of an SM, unit: register}
      - {name: max_shared_memory_per_multiprocessor, title: Shared memory of an SM, unit: byte}
      - {name: max_shared_memory_per_block_optin, title: Most shared memory for a block, unit: byte}
      - {name: reserved_shared_memory_per_block, title: The driver's shared memory in each block, unit: byte}
      - {name: l2_cache_size, title: L2 size, unit: byte}
      - {name: clock_rate, title: Highest SM clock, unit: kHz}
      - {name: memory_clock_rate, title: Highest memory clock, unit: kHz}
      - {name: global_memory_bus_width, title: Memory bus width, unit: bit}
      - {name: single_to_double_precision_perf_ratio, title: FP32 rate over FP64 rate, unit: ''}
    title: $title
    doc: As the driver reports it.
    unit: $unit

  occupancy.blocks:
    title: Resident blocks, and their limiter
    doc: Blocks that fit on one SM at once, and the resource that runs out first.
    unit: block/SM
    smallest: [launch__occupancy_limit_registers, launch__occupancy_limit_shared_mem, launch__occupancy_limit_warps,
               launch__occupancy_limit_blocks, launch__occupancy_limit_other]
  occupancy.warp_slots:
    title: Warp slots
    doc: The most warps that an SM can hold.
    unit: warp/SM
    value: device__attribute_max_threads_per_multiprocessor / device__attribute_warp_size
  occupancy.warps_per_block: {title: Warps per block, doc: The block size rounded up to whole warps., unit: warp, value: ceil(launch__block_size / device__attribute_warp_size)}
  occupancy.theoretical:
    title: Theoretical occupancy
    doc: The share of an SM's warp slots that this launch can fill, given its registers, shared memory and block size.
    caveat: More is not always faster. Occupancy only hides latency, and a few warps with independent work can do that too.
    unit: share
    value: occupancy.blocks * occupancy.warps_per_block / occupancy.warp_slots
  occupancy.next_step:
    title: Occupancy with one more block
    doc: The theoretical occupancy if one more block fitted on each SM.
    unit: share
    may_exceed_one: true
    value: (occupancy.blocks + 1) * occupancy.warps_per_block / occupancy.warp_slots
  occupancy.achieved:
    title: Achieved occupancy
    doc: The share of warp slots that were filled, on average, while an SM was active.
    caveat: It ignores SMs that had no block, and it counts a stalled warp as it does a working one.
    unit: share
    value: sm__warps_active.avg.pct_of_peak_sustained_active / 100
  sm.active:
    title: SMs active
    doc: The share of the elapsed time in which an SM, on average, held at least one warp.
    unit: share
    value: sm__cycles_active.avg / sm__cycles_elapsed.max
  sm.balance:
    title: SM balance
    doc: The average SM's active time over the busiest SM's.
    unit: share
    value: sm__cycles_active.avg / sm__cycles_active.max
