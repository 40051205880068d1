schema: 1
experiment: fast-math
title: with fast division, roots and fusing
doc: Compiles the kernel's PTX again with approximate division and roots, no denormals in exponentials, and fused multiply-adds.
cause: exact arithmetic
change: recompile
replace:
  div.rn.f32: div.approx.ftz.f32
  sqrt.rn.f32: sqrt.approx.ftz.f32
  rcp.rn.f32: rcp.approx.ftz.f32
  ex2.approx.f32: ex2.approx.ftz.f32
  mul.rn.f32: mul.f32
  add.rn.f32: add.f32
when: work.ieee_division + work.exp_scaling + source__executed_unfused_multiply > 0.12 * work.instructions and compute.busiest > 0.45
advice: If the last bits do not matter, build with --use_fast_math. The result was within 1% of its largest value.
