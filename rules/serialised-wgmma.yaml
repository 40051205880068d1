schema: 1
rule: serialised-wgmma
title: The kernel waits for each wgmma before it starts the next
cause: serialised wgmma
severity: warning
doc: >-
  The compiler adds a wait after every wgmma if it cannot keep the accumulators in place, as across a function call. The
  tensor cores then pause between one wgmma and the next.
caveat: Another warpgroup's wgmma can fill the pauses. The gain is measured only where the call is an assert.
sections: [ComputeWorkloadAnalysis, SourceCounters]
thresholds:
  min_share: {value: 0.1, why: 'With the tensor cores idle for longer, something else sets the time.'}
when: pipe.tensor > min_share and source__executed_serialised_wgmma > 0
message: The machine code waits after each wgmma, and the tensor cores are {pipe.tensor} busy.
advice: Wait once after a group of wgmma. If the compiler added the waits, ptxas gives its reason as C7510.
cases:
  - when: source__serialised_with_call
    text: 'Remove function calls from the kernel, even those that never run: assert, printf, and functions that are not inlined.'
advice_for:
  triton:
    advice: The compiler added these waits.
    cases:
      - {when: source__serialised_with_call, text: 'Remove tl.device_assert and tl.device_print, and do not set TRITON_DEBUG.'}
      - {when: not source__serialised_with_call, text: 'The kernel has no call that explains them. Try other BLOCK sizes or num_stages; ptxas -v on its PTX gives the reason as C7510.'}
experiment: no-asserts
estimate: 1 / remaining.with_busy_tensor_cores
model: The tensor cores stay busy. The memory traffic bounds the gain.
location: {serialising_call: true, opcodes: [HGMMA, IGMMA, QGMMA, BGMMA]}
examples:
  - {given: {source__executed_serialised_wgmma: 1e6, pipe.tensor: 0.5}, expect: fires, severity: warning}
  - {given: {source__executed_serialised_wgmma: 0, pipe.tensor: 0.5}, expect: clear}
  - {given: {pipe.tensor: 0}, expect: clear}
