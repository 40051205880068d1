schema: 1
rule: instruction-bound
title: The kernel's own instructions set its time
cause: indexing and other instructions
severity: info
doc: Issuing and executing instructions takes longer than moving the kernel's bytes. The finding gives the costliest lines.
caveat: The algorithm may need every one of these instructions, so this never warns.
sections: [InstructionStats, SourceCounters]
thresholds:
  min_share: {value: 0.6, why: 'With less of the duration, waiting matters as much.'}
  busy: {value: 0.3, why: Below this the instructions mostly wait for each other.}
  busy_tensor: {value: 0.5, why: 'With more, the tensor cores set the time.'}
  min_duration_ns: {value: 5000, why: A shorter kernel is bound by its launch.}
when: >-
  duration > min_duration_ns and max(compute.issue, sol.compute_pipes) > busy and pipe.tensor < busy_tensor
  and floor.needed_dram < min_share and time.without_memory > min_share and work.instructions > 0
message: Its instructions take {time.instructions} of the time, and {work.needed_share} of them are arithmetic on the data.
advice: Hoist loop-invariant work out of the costliest lines, and amortise their index arithmetic over several elements.
advice_for:
  library: The kernel belongs to a library. If its inputs differ in shape, type or strides, making them alike can help, and so can fusing it with its neighbours.
basis: counted
takes: (1 - work.needed_share) * time.instructions
location: {metric: work.instructions}
examples:
  - given: {duration: 70000, compute.issue: 0.85, sol.compute_pipes: 0.8, pipe.tensor: 0, floor.needed_dram: 0.44,
            time.without_memory: 0.95, work.instructions: 1e8}
    expect: fires
    severity: info
  - {given: {floor.needed_dram: 0.95}, expect: clear}
