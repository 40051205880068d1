schema: 1
# Terms for use in `sum_over_instructions`. docs/writing-rules.md lists the basic terms that they are built from.
instruction_terms:
  full_warps: {doc: The executions that it would take with every lane working., value: threads / 32}
  floating: {doc: Floating-point arithmetic., value: family.fp32 or family.fp16 or family.fp64 or family.special_function}
  arithmetic:
    doc: It computes a value, and does not only move one.
    value: (floating or family.integer or family.conversion or opcode.PRMT or opcode.SEL) and not modifier.MOV
  index_division: {doc: Part of an integer division that does not depend on loaded values., value: divides and not from_memory}
  needed:
    doc: Arithmetic on the data or towards a result, which one thread could not do for its whole block.
    value: per_thread and arithmetic and not index_division and (floating or from_memory or reaches_result)
  lane_excess:
    doc: Five steps across lanes add up what one step inside the threads would.
    value: 0.8 * combines_lanes * needed
  converts_double: {doc: A conversion between float and double., value: opcode.F2F and modifier.F64}
  upper_half:
    doc: It works on the upper 32 bits of a 64-bit integer.
    value: family.integer and (modifier.X or modifier.EX or modifier.U64 or modifier.S64 or (modifier.WIDE and modifier.U32))
  alone: {doc: One thread of its warp executes it., value: threads > 0.5 * executed and threads < 1.5 * executed}

  on_fma_pipe: {opcodes: FADD FMUL FFMA FADD32I FMUL32I FFMA32I FADD2 FMUL2 FFMA2 IMAD IDP HADD2 HMUL2 HFMA2}
  on_xu_pipe: {opcodes: MUFU F2F F2I I2F FRND POPC FLO BREV}
  on_alu_pipe: {value: (arithmetic or opcode.MOV) and not (on_fma_pipe or on_xu_pipe or family.fp64)}
  global_load: {opcodes: LDG LD LDGSTS}
  global_store: {opcodes: STG ST}
  global_atomic: {opcodes: RED REDG ATOM ATOMG}
  operand_load: {doc: A load into registers that L1 or shared memory serves., opcodes: LDS LDG LD}
  load_by_descriptor: {doc: Its bytes are not known., opcodes: TEX TLD TLD4 TXD SULD SUATOM SURED UTMALDG UTMAREDG UBLKCP UBLKRED}
  store_by_descriptor: {doc: Its bytes are not known., opcodes: SUST SUATOM SURED UTMASTG UTMAREDG UBLKCP UBLKRED}
  constant_look_up: {doc: A read of constant memory whose address can differ among the lanes., value: opcode.LDC and varying_address}
  fence: {doc: A memory fence and what comes with it., opcodes: MEMBAR ERRBAR CGAERRBAR CCTL}
  starts_fp64_division: {doc: The rough reciprocal that it refines., contains: MUFU.RCP64H}
  starts_fp64_root: {contains: MUFU.RSQ64H}
  starts_fp64_exponential: {doc: The rounding of its exponent., contains: ', -6.75539944105574400000e+15'}
  widens_16_bits: {doc: A step from half or bfloat16 to float., contains: [HADD2.F32, ', 0xffff0000, ', ', 0x10000, ', ', 0x7632, ']}

  # The math library's routines are inlined without line information, so each is recognised by one of its constants.
  # Triton ships an older powf than the toolkit does.
  power_logarithm: {contains: [', 0.0032181653659790754318', ', 0.01249298732727766037']}
  power_exponential: {contains: [', 0.0013391353422775864601', '1.428606765330187045e-06']}
  ieee_division: {contains: [FCHK, ', 0x1ffffff, ']}
  ieee_root: {contains: ', 0x727fffff, '}
  angle_reduction: {contains: ', -1.5707962512969970703'}
  sine_polynomial: {contains: ', -0.0013887860113754868507'}
  exponential: {contains: ', 1.925963033500011079e-08'}
  logarithm: {contains: [', 0.14084610342979431152', ', -0.16845393180847167969']}
  hyperbolic_tangent: {contains: ', 0.1331529766321182251'}
  # The instructions on each routine's usual path, minus those that the corresponding intrinsic would need.
  power_excess: {value: 'if(family.fp32, 32 * power_logarithm + 35 * power_exponential, 0)'}
  division_excess: {value: 'if(family.fp32 or opcode.ISETP, 8 * ieee_division + 9 * ieee_root, 0)'}
  trigonometry_excess: {value: 'if(family.fp32, 10 * angle_reduction + 13 * sine_polynomial, 0)'}
  exponential_excess: {value: 'if(family.fp32, 6 * exponential + 24 * logarithm + 14 * hyperbolic_tangent, 0)'}
  double_excess:
    doc: What the routines for doubles take beyond the intrinsics for floats.
    value: in_routine + 14 * starts_fp64_division + 12 * starts_fp64_root + 30 * starts_fp64_exponential
  routine_excess: {value: power_excess + division_excess + trigonometry_excess + exponential_excess}
  routine_arithmetic:
    doc: The part of that excess which counts as needed arithmetic, and is not branches and constants.
    value: per_thread * (0.85 * routine_excess - 0.2 * division_excess)

  # Work that looks like arithmetic on the data, and that a well-written kernel does without.
  unpacking:
    doc: Bit operations can build a float from an integer in about one instruction, which the conversion represents.
    value: unpacks and not family.conversion
  scales_by_log2_e: {contains: ', 1.4426950216293334961'}
  tests_for_denormal: {doc: Two predicated multiplications come with it., contains: ', -126, '}
  exp_scaling: {value: per_thread * (opcode.FMUL * scales_by_log2_e + 3 * opcode.FSETP * tests_for_denormal)}
  minus_infinity: {contains: ', -INF '}
  masks: {value: per_thread and opcode.FSEL and minus_infinity}
  avoidable: {value: unpacking + exp_scaling + masks}
