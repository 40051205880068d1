schema: 1
# CUPTI's SASS metrics, collected for each instruction. A formula that names one gets its sum over the kernel.
instruction_counters:
  executed: smsp__sass_inst_executed
  threads: smsp__sass_thread_inst_executed_pred_on
  global_sectors: smsp__sass_sectors_mem_global
  global_sectors_ideal: smsp__sass_sectors_mem_global_ideal
  shared_wavefronts: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared
  shared_wavefronts_ideal: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal

families:
  fp32: {title: FP32, doc: Single-precision arithmetic and comparisons., opcodes: FADD FADD2 FADD32I FMUL FMUL2 FMUL32I FFMA FFMA2 FFMA32I FMNMX FMNMX3 FSET FSETP FSEL FCHK FSWZADD UFADD UFMUL UFFMA UFMNMX UFSET UFSETP UFSEL}
  fp16: {title: FP16, doc: Arithmetic on pairs of 16-bit floats., opcodes: HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HMNMX2 HSET2 HSETP2}
  fp64: {title: FP64, doc: Double-precision arithmetic and comparisons., opcodes: DADD DMUL DFMA DSETP DMNMX}
  conversion: {title: conversion, doc: 'Between floats, doubles and integers. Most run on the narrow XU pipe.', opcodes: F2F F2FP F2I F2IP I2F I2FP I2I I2IP FRND UF2F UF2FP UF2I UF2IP UI2F UI2FP UFRND}
  integer:
    title: integer
    doc: Integer arithmetic, logic and comparisons, for each thread or (with a leading U) once for the warp.
    opcodes: >-
      IADD IADD3 IADD32I VIADD IMAD IMUL IMUL32I IDP IDP4A IABS IMNMX VIMNMX VIMNMX3 VIADDMNMX ISETP ISCADD LEA LOP LOP3
      LOP32I PLOP3 SHF SHL SHR BMSK BREV FLO POPC SGXT VABSDIFF VABSDIFF4 UIADD3 UIMAD UISETP ULEA ULOP ULOP3 UPLOP3 USHF
      USHL USHR UBMSK UBREV UFLO UPOPC USGXT UIABS UIMNMX UVIMNMX
  tensor: {title: tensor, doc: Matrix multiply-accumulate on the tensor cores., opcodes: HMMA IMMA DMMA BMMA QMMA OMMA HGMMA IGMMA QGMMA BGMMA UTCHMMA UTCIMMA UTCQMMA UTCOMMA WARPGROUP WARPGROUPSET}
  global: {title: global, doc: 'Loads, stores and atomics on global memory, also through generic pointers, textures and surfaces.', opcodes: LDG STG LD ST ATOM ATOMG RED REDG TEX TLD TLD4 TXD SULD SUST SUATOM SURED}
  shared: {title: shared, doc: 'Loads, stores and atomics on shared memory.', opcodes: LDS STS LDSM STSM ATOMS STAS REDAS}
  local: {title: local, doc: 'Loads and stores on a thread''s stack: spilled registers, and arrays with computed indices.', opcodes: LDL STL}
  async_copy: {title: async copy, doc: Copies between global and shared memory that bypass the registers., opcodes: LDGSTS LDGDEPBAR UBLKCP UBLKPF UBLKRED UTMALDG UTMASTG UTMAPF UTMAREDG UTMACCTL UTMACMDFLUSH UTCCP UTCSHIFT}
  special_function: {title: special function, doc: 'Reciprocal, root, sine, cosine, exponential and logarithm, on the XU pipe.', opcodes: MUFU}
  control: {title: control, doc: 'Branches, calls, exits and the reconvergence of a warp.', opcodes: BRA BRX BRXU JMP JMX CALL RET EXIT BREAK BSSY BSYNC BMOV BPT KILL NANOSLEEP WARPSYNC YIELD ENDCOLLECTIVE}
  barrier: {title: barrier, doc: Barriers and memory fences., opcodes: BAR DEPBAR MEMBAR ERRBAR CGAERRBAR FENCE SYNCS ARRIVES UCGABAR_ARV UCGABAR_WAIT UTCBAR CCTL}
  move:
    title: move and other
    doc: Moves, constant loads, special registers, shuffles, votes, and every opcode of no other family.
    opcodes: MOV MOV32I MOVM UMOV SEL USEL PRMT UPRMT SHFL VOTE VOTEU MATCH REDUX ELECT LDC ULDC LDCU S2R S2UR CS2R R2UR R2P P2R LEPC NOP LDTM STTM

metrics:
  smsp__sass_inst_executed: {title: Executed instructions, unit: inst, doc: The sum of every instruction's executions by warps.}
  smsp__sass_thread_inst_executed_pred_on: {title: Executed thread instructions, unit: inst, doc: 'The same for threads, where the predicate was on.'}
  smsp__sass_sectors_mem_global: {title: 'Global sectors, actual', unit: sector, doc: The sectors that global accesses touched.}
  smsp__sass_sectors_mem_global_ideal: {title: 'Global sectors, ideal', unit: sector, doc: The sectors that the same accesses would touch if neighbouring threads used neighbouring addresses.}
  smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: {title: 'Shared wavefronts, actual', unit: wavefront, doc: The wavefronts that shared accesses needed.}
  smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal: {title: 'Shared wavefronts, ideal', unit: wavefront, doc: The wavefronts that they would need without bank conflicts.}
  source__excess_global_sectors: {title: Excess global sectors, unit: sector, doc: 'Actual less ideal sectors, summed over the instructions that are above their ideal.'}
  source__excess_global_store_sectors: {title: Excess sectors of global stores, unit: sector, doc: The part of the excess that stores and atomics cause.}
  source__excess_shared_wavefronts: {title: Excess shared wavefronts, unit: wavefront, doc: 'Actual less ideal wavefronts, summed over the instructions that are above their ideal.'}
  source__samples: {title: PC samples, unit: sample, doc: How many times a warp's place and state were sampled.}
  source__code_size: {title: Code size, unit: byte, doc: The size of the machine code of the functions that ran.}
  source__executed_code_size: {title: Executed code size, unit: byte, doc: The size of the instructions that ran at least once.}
  source__global_access_width: {title: Bytes per thread and global access, unit: byte, doc: 'The average width of global loads and stores, by executions.'}
  source__executed_local_indexed: {title: Indexed local accesses, unit: inst, doc: 'Local accesses at a computed address: an array, and not a spill.'}
  source__static_spill_store_bytes: {title: Spill stores, unit: byte, doc: 'The widths, summed over the listing, of local stores to a fixed place that is loaded again.'}
  source__static_spill_load_bytes: {title: Spill loads, unit: byte, doc: 'The widths, summed over the listing, of local loads from a fixed place.'}
  source__executed_double_conversion: {title: Conversions to and from double, unit: inst, doc: Executed conversions with a 64-bit float on one side.}
  source__executed_unfused_multiply: {title: Unfused multiplications, unit: inst, doc: Executed multiplications whose result goes straight into one addition.}
  source__executed_serialised_wgmma: {title: Serialised wgmma, unit: inst, doc: Executed warpgroup MMAs in a function that waits for each before it starts the next.}
  source__executed_$family:
    for_each: &families
      - {family: fp32, title: FP32}
      - {family: fp16, title: FP16}
      - {family: fp64, title: FP64}
      - {family: conversion, title: conversion}
      - {family: integer, title: integer}
      - {family: tensor, title: tensor}
      - {family: global, title: global}
      - {family: shared, title: shared}
      - {family: local, title: local}
      - {family: async_copy, title: async copy}
      - {family: special_function, title: special function}
      - {family: control, title: control}
      - {family: barrier, title: barrier}
      - {family: move, title: move and other}
    title: Executed $title instructions
    doc: Warp instructions of this family.
    unit: inst
  source__static_$family: {for_each: *families, title: Static $title instructions, doc: Instructions of this family in the listing., unit: inst}
  mix.$family: {for_each: *families, title: $title, doc: The share of executed warp instructions in this family., unit: share, value: source__executed_$family / smsp__sass_inst_executed}
  static_mix.$family: {for_each: *families, title: $title, doc: Instructions of this family in the listing., unit: inst, value: source__static_$family}
  global.sectors_over_ideal:
    title: Global sectors over the ideal
    doc: 1 for coalesced accesses of any width, and for a warp that reads one address.
    unit: x
    value: smsp__sass_sectors_mem_global / (smsp__sass_sectors_mem_global - source__excess_global_sectors)
  shared.wavefronts_over_ideal:
    title: Shared wavefronts over the ideal
    doc: 1 without bank conflicts, and 32 if all of a warp's threads want different words of one bank.
    unit: x
    value: smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared / (smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared - source__excess_shared_wavefronts)
  shared.conflict_time:
    title: Time in bank conflicts
    doc: The excess wavefronts over the SMs' active cycles. An SM serves one wavefront a cycle.
    unit: share
    value: source__excess_shared_wavefronts / (sm__cycles_active.avg * device__attribute_multiprocessor_count)
