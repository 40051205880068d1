schema: 1
rule: repeated-cast
remedy: casts
per_launch: true
title: Cast or copy operands once
cause: a repeated cast or copy
doc: >-
  An operand is converted with .to() or copied with .contiguous() just before its GEMM, again and again.
caveat: >-
  A tensor that changes between the calls must be produced in the right type and layout instead.
when: program__is_explicit_copy and program__work_feeds_gemm and not program__work_is_backward and program__work_count > 1 and program__work_time > 2 * chip.start_time
at_stake: program__work_time
model: >-
  The copies go away.
message: >-
  A tensor of {program__work_largest_input:label} is cast or copied before each GEMM that uses it.
advice: >-
  Keep a weight in the type that the GEMM takes. A GEMM also takes a transposed operand as it is.
code:
  pytorch: |
    weight = weight.to(x.dtype)  # once, outside the step; and no .contiguous() after .t()
examples:
  - {given: {program__is_explicit_copy: 1, program__work_feeds_gemm: 1, program__work_is_backward: 0, program__work_count: 4, program__work_time: 90000}, expect: fires}
  - {given: {program__is_explicit_copy: 1, program__work_feeds_gemm: 0}, expect: clear}
