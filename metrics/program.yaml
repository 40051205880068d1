schema: 1
# Whole-program metrics, derived from a trace. The categories of gaps and copies do not overlap in time.
roles:
  program_busy: program__busy_time
  program_idle: program.idle_time
  program_set_up: program__set_up_time
  long_gap: program.long_gap
  large_copy: program.large_copy
  tiny_kernel: program.tiny_kernel
  job_ratio: program.job_ratio
  job_margin: program.job_margin
  near_floor: program.near_floor
metrics:
  program__$name_time:
    for_each: &uses
      - {name: busy, title: work, doc: 'A kernel, copy or memset was running.'}
      - {name: kernel, title: kernels, doc: At least one kernel was running.}
      - {name: hidden_copy, title: hidden copies, doc: A copy or memset ran beside a kernel.}
      - {name: launch, title: launches, doc: 'Each kernel, whether or not others ran beside it.'}
      - {name: tiny_kernel, title: tiny kernels, doc: Kernels that are shorter than program.tiny_kernel.}
      - {name: set_up, title: set-up gaps, doc: 'Long gaps before a kernel first ran, or while code was loaded. They count neither as idle nor as time that can be saved.'}
      - {name: host_gap, title: long gaps, doc: The GPU waited long for the host to ask for more.}
      - {name: sync_gap, title: gaps after waiting, doc: 'The host had waited for the GPU, and so had nothing queued.'}
      - {name: launch_gap, title: gaps between launches, doc: Short gaps outside graphs.}
      - {name: staging_gap, title: staging gaps, doc: The driver was copying between pageable memory and its own buffer.}
      - {name: allocation_gap, title: allocation gaps, doc: 'The host was allocating, mapping or freeing memory.'}
      - {name: other_gap, title: other gaps, doc: 'Inside a graph, or while queued work waited for an event or another process.'}
      - {name: pageable_copy, title: exposed pageable copies, doc: Large copies of pageable host memory while no kernel ran.}
      - {name: pinned_copy, title: exposed pinned copies, doc: 'Large copies of pinned host memory while no kernel ran, after the first kernel.'}
      - {name: idle_phase, title: idle phases, doc: The SMs' idle time in those samples of a kernel in which most of them had no work.}
    title: Time in $title
    doc: $doc
    unit: ns
  program__$name_count: {for_each: *uses, title: Number of $title, doc: $doc}
  program.idle_time:
    title: Idle time
    doc: The gaps between the GPU's first and last work in the chosen ranges, without those of set-up.
    caveat: Tracing adds 1 to 10 us to each launch. `triage` takes that out, and `timeline` and `triage --rerun` do not.
    unit: ns
    value: program__host_gap_time + program__sync_gap_time + program__launch_gap_time + program__staging_gap_time + program__allocation_gap_time + program__other_gap_time
  program.elapsed:
    title: Time on the GPU
    doc: The busy and the idle time.
    unit: ns
    first_supported: [program__busy_time + program.idle_time, program__busy_time]
  program.bare_kernel_time: {title: Time in kernels alone, doc: Kernels ran and nothing was copied., unit: ns, value: program__kernel_time - program__hidden_copy_time}
  program.long_gap: {title: A long gap, doc: More than a framework takes to launch one operator., unit: ns, value: 100000}
  program.large_copy: {title: A large copy, doc: 'Below this, a copy costs its latency and not its bytes.', unit: byte, value: 65536}
  program.tiny_kernel: {title: A tiny kernel, doc: It does little more than start and end., unit: ns, value: chip.start_time}
  program.job_ratio: {title: Spread of a launch group, doc: Launches of one kernel and shape whose durations differ by more are measured apart., unit: x, value: 1.3}
  program.job_margin: {title: Jitter of a launch group, doc: Launches whose durations differ by less stay in one group., unit: ns, value: 2000}
  program.near_floor: {title: Near the floor, doc: 'Well-tuned kernels have up to this headroom, so without a warning no gain is promised below it.', unit: x, value: 1.35}

# For a kernel without counters, a ranking shows the first hint whose condition holds as the likely cause.
hints:
  - {when: launch__grid_size < device__attribute_multiprocessor_count and duration > 10000, text: 'too small a grid ({launch__grid_size})'}
  - {when: source__static_spill_load_bytes > 0, text: register spills}
  - {when: source__static_local > 0, text: local memory}
  - {when: source__static_fp64 > source__static_fp32, text: FP64 arithmetic}
  - {when: occupancy.theoretical < 0.3 and source__static_tensor == 0, text: 'low occupancy ({occupancy.theoretical})'}
