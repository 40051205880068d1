schema: 1
rule: unfused-operators
remedy: fuse
per_launch: true
title: Fuse chains of operators
cause: a chain to fuse
doc: >-
  Each eager operator writes its result to memory, and the next one reads it back. A fused kernel keeps it in registers.
caveat: >-
  Compiling takes seconds to minutes at the first call, and again for new shapes. Training must still write the values that its backward pass needs.
when: program__work_fused_time < program__work_time or (program__is_layout_conversion and program__work_largest_input > 0 and not program__is_compiled)
at_stake: if(program__is_layout_conversion, program__work_time, program__work_time - program__work_fused_time)
model: >-
  A chain of neighbouring operators on tensors of one size moves only its inputs and its last result. torch.compile also chooses the layout of convolutions.
message: >-
  Neighbouring operators pass tensors such as this one of {program__work_largest_input:label} to each other through memory.
advice: >-
  Compile the model, or the function that holds these operators.
code:
  pytorch: |
    model = torch.compile(model)
examples:
  - {given: {program__work_fused_time: 30000, program__work_time: 100000}, expect: fires}
  - {given: {program__work_fused_time: 100000, program__work_time: 100000, program__is_layout_conversion: 0}, expect: clear}
