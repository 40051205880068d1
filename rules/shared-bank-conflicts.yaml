schema: 1
rule: shared-bank-conflicts
title: Shared-memory accesses conflict on banks
cause: bank conflicts
severity: warning
doc: Compares the wavefronts that each shared access needed with those that it would need without conflicts.
caveat: The hardware's conflict counter is not used, because it is not zero for a padded or swizzled tile.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [staged-operands]
thresholds:
  min_ratio: {value: 1.3, why: Less is a few conflicts at the edges.}
  min_time: {value: 0.15, why: Conflicts that take less of the SM's time hide behind other work.}
applies: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared > 0
when: shared.wavefronts_over_ideal > min_ratio
harmless:
  - {when: shared.conflict_time < min_time, text: 'They take only {shared.conflict_time} of the time, and hide behind other work.'}
  - {when: l1.throughput < 0.8 and compute.issue > 0.5, text: 'Shared memory keeps up all the same, and the SM is kept busy.'}
message: >-
  Shared accesses take {smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared}, {shared.wavefronts_over_ideal} the ideal of {smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal}.
advice: Spread a warp's addresses over the 32 banks. Pad each row of the tile by one element, or swizzle the column with the row.
advice_for:
  triton: >-
    Triton lays out shared memory itself. Try other BLOCK sizes or num_warps, and load an operand in the order that
    tl.dot needs, without tl.trans.
experiment: no-conflicts
estimate: 1 / remaining.without_conflicts
model: Each excess wavefront frees one cycle of L1; the rest of L1's work, or the next busiest unit, sets the time.
location: {excess: shared_wavefronts}
examples:
  - {given: {smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 69206016, source__excess_shared_wavefronts: 65011712, shared.conflict_time: 0.73}, expect: fires, severity: warning}
  - {given: {smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 4194304, source__excess_shared_wavefronts: 0}, expect: clear}
  - {given: {smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0}, expect: not_applicable}
