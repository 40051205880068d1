schema: 1
rule: low-register-reuse
title: Each loaded value serves too few multiply-adds
cause: loading operands again
severity: warning
doc: L1 and shared memory are busy handing the same values to thread after thread, each of which uses them once or twice.
caveat: More results in registers lower the occupancy, which such a kernel does not need.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [uncoalesced-global-access, shared-bank-conflicts, memory-queue-throttle, local-memory-traffic, register-spills,
             shared-tree-reduction, frequent-warp-reductions, serial-section, small-grid]
thresholds:
  busy: {value: 0.6, why: Below this L1 keeps up.}
  max_bytes: {value: 1.8, why: 'An SM loads one byte for each FP32 multiply-add that it can do, and broadcasts some more.'}
  min_reuse: {value: 3, why: Data that is loaded once or twice has no reuse to exploit.}
  min_headroom: {value: 1.35, why: Well-tuned kernels have a headroom of up to this value.}
when: >-
  max(l1.throughput, pipe.lsu) > busy and max(l1.throughput, pipe.lsu) > max(pipe.fma, pipe.alu, pipe.fp64) and headroom > min_headroom
  and not product.on_tensor_cores and work.sums_and_products > 0.05 * work.instructions
  and work.operand_bytes_per_operation > max_bytes and work.operand_bytes > min_reuse * needed.distinct_bytes
message: >-
  A thread loads {work.operand_bytes_per_operation} from shared memory or L1 for each multiply-add. L1 and shared memory run at {l1.throughput} of their peak, and the FMA pipe at {pipe.fma}.
advice: >-
  Compute several outputs in each thread, such as an 8 x 8 tile of a GEMM or a strip of a convolution, so that a value in a register
  serves many multiply-adds; and load 16 bytes at once.
advice_for:
  triton: Use tl.dot for GEMMs. Give each thread more outputs with larger BLOCK sizes or a lower num_warps, and load a value once for all of them.
experiment: no-operand-loads
estimate: 1 / remaining.with_register_tiles
model: Removes seven of every eight loads. The arithmetic, the remaining loads or DRAM then set the duration.
location: {metric: work.operand_bytes}
examples:
  - given: {l1.throughput: 0.93, pipe.lsu: 0.7, pipe.fma: 0.14, pipe.alu: 0.07, pipe.fp64: 0, headroom: 5.3, product.on_tensor_cores: 0,
            work.sums_and_products: 37, work.instructions: 100, work.operand_bytes_per_operation: 8.2, work.operand_bytes: 7e10,
            needed.distinct_bytes: 5e7}
    expect: fires
    severity: warning
  - {given: {work.operand_bytes_per_operation: 1.1}, expect: clear}
