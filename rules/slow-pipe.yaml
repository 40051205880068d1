schema: 1
rule: slow-pipe
title: The narrow XU pipe is the limit
cause: the XU pipe
severity: warning
doc: Special functions and conversions run at an eighth of the FP32 rate or less, and their pipe is saturated.
caveat: If the special functions are the kernel's purpose, the XU pipe's peak is the true limit.
sections: [ComputeWorkloadAnalysis]
thresholds:
  min_use: {value: 0.7, why: Below this the pipe keeps up.}
when: pipe.xu > min_use and pipe.xu >= compute.busiest_pipe
harmless:
  - {when: sol.memory > sol.compute, text: Memory is nearer to its peak still.}
message: The XU pipe, for special functions and conversions, runs at {pipe.xu} while the FMA pipe runs at {pipe.fma}.
advice: Send less work through the XU pipe.
cases:
  - when: source__executed_double_conversion > source__executed_special_function
    text: >-
      Its load is float/double conversions ({source__executed_double_conversion}), not FP64 arithmetic: a double has
      slipped into float code. Write constants as 0.5f and call the single-precision functions, such as sqrtf.
  - when: source__executed_conversion - source__executed_double_conversion > max(source__executed_special_function, source__executed_double_conversion)
    text: Its load is conversions between integers and floats. Keep loop counters and values in one type.
  - when: source__executed_special_function >= source__executed_conversion
    text: >-
      Its load is special functions ({source__executed_special_function}). Hoist them out of loops, multiply by a
      reciprocal, or use a recurrence or a polynomial on the FMA pipe.
advice_for:
  triton: Keep values in tl.float32, and take special functions and casts out of loops.
estimate: if(source__executed_double_conversion > source__executed_special_function, 1 / remaining.in_float, 0)
model: >-
  Removes the float/double conversions. Instruction issue or memory traffic then sets the duration. There is no estimate for
  special functions, since the cost of what replaces them is unknown.
location: {families: [conversion, special_function]}
examples:
  - {given: {pipe.xu: 0.96, compute.busiest_pipe: 0.96}, expect: fires}
  - {given: {pipe.xu: 0.38, compute.busiest_pipe: 0.73}, expect: clear}
