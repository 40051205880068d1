schema: 1
rule: narrow-accesses
title: Threads move one or two bytes at a time
cause: narrow accesses
severity: warning
doc: Global accesses are so narrow that the loads in flight carry too few bytes to keep DRAM busy.
caveat: A gather of single bytes, as from a look-up table, cannot be widened.
sections: [MemoryWorkloadAnalysis, SourceCounters]
symptom_of: [uncoalesced-global-access, small-grid]
thresholds:
  max_width: {value: 2.5, why: 'Four bytes a thread come near the DRAM roof; one or two do not.'}
  max_sectors: {value: 3.5, why: 'Contiguous accesses of that width touch three sectors at most, if they are misaligned.'}
  bound: {value: 0.7, why: 'Above this, wider accesses gain little.'}
  min_memory_time: {value: 0.4, why: 'With less waiting for memory, the time goes elsewhere.'}
applies: global.sectors > 0
when: global.sectors_per_request < max_sectors and source__global_access_width < max_width
harmless:
  - {when: dram.throughput > bound, text: DRAM is near its peak all the same.}
  - when: stall.long_scoreboard + stall.lg_throttle + stall.drain < min_memory_time and not product.on_tensor_cores
    text: The kernel spends little time on memory, so this costs little.
  - {when: pipe.tensor > 0.3, text: The tensor pipe does the work.}
  - {when: duration < 10000, text: The kernel is too short for this to matter.}
message: A thread's global access moves {source__global_access_width} on average, and DRAM runs at {dram.throughput}.
advice: Let each thread handle several neighbouring elements through a vector type, such as uchar4, half2 or uint4.
advice_for:
  triton: >-
    Triton widens a load only if it knows that it is aligned, and a size or stride that is no multiple of 16 hides that.
    Pad the tensors to a multiple of 16 elements, or declare the divisibility with tl.multiple_of; and use a BLOCK that
    gives each thread 16 bytes.
  library: >-
    Pad sizes to a multiple of 16 bytes, avoid broadcasting and strided views, or fuse it with torch.compile. The library
    widens accesses only for contiguous, aligned tensors of one shape and type.
experiment: no-narrow-accesses
estimate: 1 / remaining.with_wide_accesses
model: Time falls with the number of accesses at 16 bytes each, down to the time that DRAM needs.
location: {opcodes: [LDG, LD, STG, ST]}
examples:
  - {given: {global.sectors: 8000000, global.sectors_per_request: 1, source__global_access_width: 1, dram.throughput: 0.3}, expect: fires, severity: warning}
  - {given: {global.sectors: 8000000, global.sectors_per_request: 1, source__global_access_width: 4}, expect: clear}
  - {given: {global.sectors: 8000000, global.sectors_per_request: 4}, expect: clear}
  - {given: {global.sectors: 0}, expect: not_applicable}
