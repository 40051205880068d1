schema: 1
rule: little-work-per-thread
title: Threads do too little to pay for their start
cause: starting short threads
severity: warning
doc: Each block must be started, and each warp waits for one trip to memory. With so many, that alone takes longer than the useful work.
caveat: Fewer and longer threads need enough blocks to fill the SMs evenly.
sections: [InstructionStats, SourceCounters]
symptom_of: [narrow-accesses, partial-warps, atomic-contention, low-occupancy, register-limited-occupancy]
thresholds:
  min_excess: {value: 1.15, why: Less is within the model's error.}
  min_share: {value: 0.25, why: 'With less of the duration, other causes come first.'}
  min_duration_ns: {value: 10000, why: A shorter kernel is bound by its launch.}
when: duration > min_duration_ns and floor.short_threads > min_share and floor.short_threads > min_excess * floor.job
message: >-
  Starting {launch__grid_size} and waiting once for memory in each warp takes {floor.short_threads} of the time.
  A thread moves {work.bytes_per_thread} in {instructions.per_warp}.
advice: >-
  Launch fewer threads with more work each: load 16 bytes at once, and several times before the first use. Indexing,
  barriers and the start are then shared by those elements.
cases:
  - {when: launch__block_size < 128, text: Use blocks of at least 128 threads.}
advice_for:
  triton: Raise BLOCK until each of the 32 x num_warps threads has at least 16 bytes of every input, such as 1024 floats for 4 warps.
estimate: 1 / remaining.with_longer_threads
takes: floor.short_threads - floor.job
model: Assumes eight times the work per thread, which amortises its start and its indexing. The arithmetic or the floor then sets the duration.
location: {opcodes: [LDG, LD, STG, ST]}
examples:
  - {given: {duration: 160000, floor.short_threads: 0.98, floor.job: 0.55}, expect: fires, severity: warning}
  - {given: {duration: 86000, floor.short_threads: 0.46, floor.job: 1}, expect: clear}
