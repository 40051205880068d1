schema: 1
experiment: no-staging
title: without staging its operands
doc: Takes out the main loop's stores to shared memory and its copies of single elements, and the loads that threads make for them.
change: remove
only_for_rules: true
instructions: executed * (stages_an_operand or (in_main_loop and opcode.LDG))
