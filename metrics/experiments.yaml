schema: 1
# What the experiments in experiments/ give. Each also has a metric experiment__NAME, the duration with its change.
roles: {memory_alone: experiment__memory_alone, arithmetic_alone: experiment__arithmetic_alone, overlap: overlap,
        instruction_time: time.instructions}
metrics:
  experiment.memory_alone:
    title: Time for memory alone
    doc: The duration with the arithmetic on the data taken out. Indexing, accesses and barriers stay.
    unit: ns
    value: experiment__memory_alone
  experiment.arithmetic_alone:
    title: Time for arithmetic alone
    doc: The duration with all accesses to memory, and all barriers, taken out.
    unit: ns
    value: experiment__arithmetic_alone
  overlap:
    title: Overlap of memory and arithmetic
    doc: 100% if the kernel takes as long as the longer of the two alone, and 0 if it takes their sum.
    caveat: Both include starting the blocks and the indexing, so the figure is above 0 even without any overlap.
    unit: share
    value: >-
      max(0, min(1, (experiment.memory_alone + experiment.arithmetic_alone - duration)
                    / min(experiment.memory_alone, experiment.arithmetic_alone)))
  time.without_retries:
    title: Duration without retries
    doc: Counters cannot tell a failed compare-and-swap from needed traffic, so this measurement bounds the floor.
    unit: ns
    first_supported: ['min(duration, experiment__no_retries)', duration]
  time.without_memory:
    title: Time without memory
    doc: The share of the duration that is left without memory and barriers. Without that experiment, what the busiest compute unit needs.
    unit: share
    first_supported: ['min(1, experiment.arithmetic_alone / duration)', 'min(1, floor.sustained_compute)']
  time.instructions:
    title: Time of the instructions
    doc: That share, less the tensor cores' own time, but at least what it takes to issue the instructions.
    unit: share
    value: min(1, max(time.without_memory - pipe.tensor * min(sm.active, 1), floor.issue))
  registers.cap_helps:
    title: A register cap could help
    doc: 1 if a cap that lets one more block fit was measured to gain, or if it was not tried and could fit.
    first_supported: [experiment__fewer_registers < 0.95 * duration, occupancy.cap_fits]
  registers.most_for_a_block:
    title: Most registers that a block can have
    doc: For each thread, with one block on an SM. Registers are given to warps in eights, and to a block in four warps at a time.
    unit: register
    value: min(255, 8 * floor(65536 / (4 * ceil(occupancy.warps_per_block / 4) * device__attribute_warp_size) / 8))
