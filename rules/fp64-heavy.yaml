schema: 1
rule: fp64-heavy
title: Double precision is the limit
cause: double precision
severity: warning
doc: The FP64 pipe is the busiest unit. It warns if the kernel converts between float and double, a sign that its data is float.
caveat: A sum may be kept in double on purpose. Only you know how much precision the result needs.
sections: [ComputeWorkloadAnalysis, SourceCounters]
symptom_of: [slow-pipe]
thresholds:
  min_use: {value: 0.6, why: Below this the pipe keeps up.}
when: pipe.fp64 > min_use and pipe.fp64 >= compute.busiest_pipe
harmless:
  - {when: sol.memory > sol.compute, text: Memory is nearer to its peak still.}
  - {when: pipe.xu == 0 or source__executed_double_conversion == 0, text: 'The data is double throughout, so the FP64 peak is the true limit.'}
message: The FP64 pipe runs at {pipe.fp64}; this GPU's FP32 rate is {device__attribute_single_to_double_precision_perf_ratio} times its FP64 rate.
advice: Compute in float where that is precise enough. Write constants as 0.5f and call the single-precision functions, such as sqrtf.
cases:
  - when: work.double_routines > 0.3 * work.instructions
    text: Much of it is in routines such as pow and /, so write small powers as multiplications, and multiply by reciprocals.
advice_for:
  triton: Cast to tl.float32 where that is precise enough.
  library: Pass float32 tensors where that is precise enough.
estimate: 1 / remaining.in_float
model: Each FP64 instruction becomes one FP32 instruction, each routine an intrinsic, and the conversions are removed. Instruction issue or memory traffic then sets the duration.
location: {families: [fp64]}
examples:
  - {given: {pipe.fp64: 0.97, compute.busiest_pipe: 0.97, source__executed_double_conversion: 131072}, expect: fires, severity: warning}
  - {given: {pipe.fp64: 0.97, compute.busiest_pipe: 0.97, source__executed_double_conversion: 0}, expect: fires, severity: info}
  - {given: {pipe.fp64: 0.12, compute.busiest_pipe: 0.93}, expect: clear}
