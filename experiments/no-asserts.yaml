schema: 1
experiment: no-asserts
title: without the calls in its asserts
doc: Compiles the kernel's PTX again, so that an assert that fails traps and calls nothing.
change: recompile
only_for_rules: true
replace:  # Compilers write the call on one line, or on several.
  "call.uni\n__assertfail,\n(\nparam0,\nparam1,\nparam2,\nparam3,\nparam4\n);": trap;
  "call.uni __assertfail, (param0, param1, param2, param3, param4);": trap;
when: source__executed_serialised_wgmma > 0
