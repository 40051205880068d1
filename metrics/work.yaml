schema: 1
# What a kernel's instructions are for: the job itself, or work that a better kernel would not do.
metrics:
  work.$name:
    for_each:
      - {name: instructions, title: Instructions, doc: All executions by warps., sum: executed}
      - name: on_data
        title: Arithmetic on the data
        doc: With full warps, fused multiply-adds and intrinsics.
        sum: full_warps * (needed - fusable - converts_double - routine_arithmetic - lane_excess - avoidable)
      - name: needed_floating
        title: Needed floating-point arithmetic
        doc: The part of it that is on floating-point numbers. It is an estimate.
        sum: full_warps * ((needed - lane_excess) * floating - fusable - routine_arithmetic - exp_scaling - masks - from_memory * widens_16_bits * floating)
      - {name: double_routines, title: Routines for doubles, doc: What they take beyond the intrinsics for floats., sum: executed * double_excess}
      - {name: double_arithmetic, title: Arithmetic in those routines, doc: The part that is on the data., sum: 'full_warps * per_thread * if(in_routine, needed, 0.9 * double_excess)'}
      - {name: lane_steps, title: Steps across lanes, doc: Sums or maxima of a value and another lane's., sum: executed * combines_lanes}
      - {name: tf32_mma, title: MMA in TF32, doc: Tensor instructions on TF32 inputs., sum: executed * family.tensor * modifier.TF32}
      - name: index_division
        title: Integer division
        doc: Those that divide indices by values that the compiler did not know.
        sum: executed * index_division
      - {name: long_division, title: 64-bit division, doc: Tests before divisions of 64-bit integers., sum: executed * divides * opcode.CALL}
      - name: wide_index
        title: 64-bit index arithmetic
        doc: Those on the upper halves of indices, less the one and a half that any global access's address takes.
        sum: executed * ((upper_half and not (needed or divides)) - 1.5 * family.global)
      - {name: routines, title: Math routines, doc: What accurate routines take beyond their intrinsics., sum: executed * routine_excess}
      - {name: power, title: powf, doc: What powf takes beyond its intrinsic., sum: executed * power_excess}
      - {name: ieee_division, title: IEEE division and roots, doc: What they take beyond their intrinsics., sum: executed * division_excess}
      - {name: trigonometry, title: sinf and cosf, doc: What they take beyond their intrinsics., sum: executed * trigonometry_excess}
      - {name: exponentials, title: 'expf, logf and tanhf', doc: What they take beyond their intrinsics., sum: executed * exponential_excess}
      - {name: unfused, title: Unfused multiplications, doc: Those that an FMA would absorb., sum: executed * fusable}
      - {name: unpacking, title: Unpacking, doc: 'Shifts, masks and conversions that turn loaded integers into floats, beyond one for each value.', sum: executed * unpacking}
      - {name: exp_scaling, title: Scaling around exp2, doc: What exp takes beyond the hardware's exp2., sum: executed * exp_scaling}
      - {name: masking, title: Masking, doc: 'Selections of minus infinity, each with its comparison.', sum: 2 * executed * masks}
      - {name: constant_look_ups, title: Constant look-ups, doc: Reads of constant memory whose address can differ among the lanes., sum: executed * constant_look_up}
      - {name: fences, title: Fences, doc: Memory fences., sum: executed * opcode.MEMBAR}
      - {name: retries, title: Retries, doc: Threads that go back to a compare-and-swap., sum: threads * retries}
      - {name: swaps, title: Compare-and-swaps, doc: Threads that try one., sum: threads * (modifier.CAS or modifier.CAST)}
      - {name: warpgroup_mma, title: Warpgroup MMA, doc: Hopper's asynchronous tensor instructions., sum: executed * warpgroup_mma}
      - {name: alone, title: Work of single threads, doc: Those that one thread of a warp executes., sum: executed * alone}
      - {name: barriers, title: Barriers, doc: Arrivals of warps at barriers., sum: executed * opcode.BAR}
      - {name: tree_steps, title: Steps of trees, doc: Shared stores of the sum or the greater of shared values., sum: executed * combines_shared}
      - {name: tree_lanes, title: Work in trees, doc: The same with every lane working., sum: full_warps * combines_shared}
      - {name: products, title: Products of loaded values, doc: Multiply-adds of two loaded values in FP32 or FP16., sum: full_warps * (1 + opcode.FFMA2) * (loaded_factors == 2 and not family.fp64 and not opcode.IDP)}
      - {name: half_products, title: Products in FP16, doc: Those of them on pairs of halves., sum: full_warps * (loaded_factors == 2 and family.fp16)}
      - {name: warp_mma, title: Warp-level MMA, doc: Tensor instructions of single warps., sum: executed * (opcode.HMMA or opcode.IMMA)}
      - {name: fp64_divisions, title: FP64 divisions, doc: Divisions and reciprocals of doubles., sum: executed * starts_fp64_division}
      - {name: widenings, title: Widenings of 16-bit floats, doc: Steps from loaded halves or bfloat16 to float., sum: executed * from_memory * widens_16_bits}
      - {name: sums_and_products, title: Sums and products, doc: Floating-point additions and multiplications., sum: executed * needed * (on_fma_pipe * floating or family.fp64)}
      - {name: global_loads, title: Global loads, doc: Loads from global memory., sum: executed * global_load}
      - {name: look_ups, title: Shared look-ups, doc: The fewest wavefronts of shared accesses whose address comes from the data., sum: family.shared * indirect * (shared_wavefronts - excess_wavefronts)}
      - {name: loads_by_descriptor, title: Loads by descriptor, doc: Texture loads and bulk copies., sum: executed * load_by_descriptor}
      - {name: stores_by_descriptor, title: Stores by descriptor, doc: Surface stores and bulk copies., sum: executed * store_by_descriptor}
    title: $title
    doc: $doc
    unit: inst
    sum_over_instructions: $sum
  work.needed:
    title: Needed arithmetic
    doc: The arithmetic that the algorithm needs, with full warps, fused multiply-adds and intrinsics.
    caveat: A kernel that converts between float and double is taken to need only float.
    unit: inst
    value: work.on_data - if(source__executed_double_conversion > 0, work.double_arithmetic, 0)
  work.on_$pipe:
    for_each: &pipes
      - {pipe: fma, title: FMA, which: on_fma_pipe, saved: fusable * family.fp32 + 0.75 * routine_arithmetic + 0.75 * exp_scaling + unpacking * on_fma_pipe}
      - {pipe: alu, title: ALU, which: on_alu_pipe, saved: 0.25 * routine_arithmetic + 0.25 * exp_scaling + masks + unpacking * on_alu_pipe}
      - {pipe: xu, title: XU, which: on_xu_pipe, saved: converts_double + unpacks * on_xu_pipe + per_thread * (hyperbolic_tangent + ieee_root)}
      - {pipe: fp64, title: FP64, which: family.fp64, saved: fusable * family.fp64}
    title: Instructions on the $title pipe
    doc: By their opcodes.
    unit: inst
    sum_over_instructions: executed * $which
  work.needed_on_$pipe:
    for_each: *pipes
    title: Needed on the $title pipe
    doc: The part of the needed arithmetic that this pipe does.
    unit: inst
    sum_over_instructions: full_warps * ((needed - lane_excess) * $which - ($saved))
  work.$name_share:
    for_each:
      - {name: needed, title: needed arithmetic}
      - {name: index_division, title: integer division}
      - {name: routines, title: math routines}
      - {name: unpacking, title: unpacking}
      - {name: exp_scaling, title: the scaling around exp2}
      - {name: masking, title: masking}
      - {name: constant_look_ups, title: constant look-ups}
      - {name: alone, title: single threads}
      - {name: products, title: products of loaded values}
    title: Share of $title
    doc: Of the executed instructions.
    unit: share
    value: min(1, max(0, work.$name / work.instructions))
  work.wide_index_share:
    title: Share of 64-bit index arithmetic
    doc: What 32-bit indices would save. An instruction on an upper half comes with one or two that cannot be told from others.
    unit: share
    value: min(1 - work.needed_share, max(0, 2.4 * work.wide_index / work.instructions))
  work.retry_share: {title: Share of retries, doc: The compare-and-swaps that fail., unit: share, value: 'min(1, work.retries / max(work.swaps, 1))'}
  work.tree_share:
    title: Share of trees
    doc: A step of a reduction tree takes every warp about ten instructions, whether or not its lanes have work.
    unit: share
    value: min(1 - work.needed_share, 10 * work.barriers / work.instructions)
  work.lane_step_share:
    title: Share of steps across lanes
    doc: Each takes a shuffle and an addition.
    unit: share
    value: min(1, 2 * work.lane_steps / work.instructions)
  work.tree_lane_use: {title: Lanes at work in trees, doc: The threads that add in a step over those that wait at its barrier., unit: share, may_exceed_one: true, value: work.tree_lanes / work.barriers}
  work.costliest_routine: {title: Costliest routine, doc: The kind of math routine that takes the most., unit: inst, largest: [work.power, work.ieee_division, work.trigonometry, work.exponentials]}
  work.main_family: {title: Most executed family, doc: The kind of instruction that runs most., unit: share, largest: [mix.*]}

  work.loaded_bytes:
    title: Bytes loaded
    doc: What threads ask of global memory. Where the data decides the address, whole sectors count.
    unit: byte
    sum_over_instructions: (global_load or global_atomic) * max(threads * width, 32 * indirect * global_sectors)
  work.stored_bytes:
    title: Bytes stored
    doc: What threads write to global memory. Where the data decides the address, whole sectors count.
    unit: byte
    sum_over_instructions: (global_store or global_atomic) * max(threads * width, 32 * indirect * global_sectors)
  work.scattered_atomics:
    title: Excess sectors of atomics
    doc: The sectors that global atomics touch beyond the fewest.
    unit: sector
    sum_over_instructions: global_atomic * excess_sectors
  work.scattered_gathers:
    title: Excess sectors of gathers
    doc: The same for loads and stores whose address comes from the data.
    unit: sector
    sum_over_instructions: (global_load or global_store) * indirect * excess_sectors
  work.operand_bytes: {title: Bytes loaded into registers, doc: From global and shared memory., unit: byte, sum_over_instructions: threads * operand_load * width}
  work.operand_bytes_per_operation:
    title: Bytes loaded for each sum or product
    doc: 8 where both factors of every FP32 multiply-add are loaded for it alone; 1 with 8 x 8 results in registers.
    unit: byte
    value: work.operand_bytes / (device__attribute_warp_size * work.sums_and_products)
  work.bytes_per_thread: {title: Bytes per thread, doc: What a thread loads and stores in its life., unit: byte, value: (work.loaded_bytes + work.stored_bytes) / launch__thread_count}

  product.operations: {title: GEMM operations, doc: Those of multiply-adds of two loaded values., unit: FLOP, value: 2 * device__attribute_warp_size * (work.products + work.half_products)}
  product.on_fma_pipe:
    title: A GEMM without tensor cores
    doc: 1 if much of the work is multiply-adds of two loaded values, and each byte serves more than 30 operations.
    value: pipe.fma > 0.02 and work.products_share > 0.1 and source__executed_tensor == 0 and product.operations > 30 * needed.distinct_bytes
  product.of_halves:
    title: A GEMM of 16-bit floats
    doc: 1 if its inputs are half or bfloat16, so that tensor cores would lose none of their bits.
    value: work.half_products > 0.5 * work.products or (work.widenings > 0 and work.widenings >= 0.5 * work.global_loads)
  product.on_tensor_cores:
    title: Tensor cores in use
    doc: 1 if the kernel multiplies matrices on them. The compiler also moves constants through their pipe.
    first_supported: [pipe.tensor > 0 and source__executed_tensor > 0, pipe.tensor > 0.1]
  product.tensor_time:
    title: Time on tensor cores
    doc: What a GEMM that leaves them idle would take on them, in FP16 if its inputs have 16 bits and else in TF32.
    caveat: It takes half of the roof from Hopper on, where only warpgroup instructions go further, and three quarters before.
    unit: ns
    value: 1e9 * product.operations / product.tensor_roof / if(device__attribute_compute_capability_major >= 9, 0.5, 0.75)
  product.tensor_roof:
    title: Tensor roof for its inputs
    doc: 0 for FP32 on a chip without TF32.
    unit: FLOP/s
    first_supported:
      - if(product.of_halves, roofline.tensor_fp16.roof, roofline.tf32.roof)
      - if(product.of_halves, roofline.tensor_fp16.roof, 0)
  product.tensor_duration: {title: Duration on tensor cores, doc: That or the time for its bytes with the time to start and end., unit: ns, value: 'max(product.tensor_time, needed.time.dram) + chip.start_time'}
  source__accumulator_registers:
    title: Accumulator registers
    doc: The registers of a thread that hold a GEMM's accumulators, which are too costly to spill.
    unit: register
  product.room_to_grow:
    title: Room for more shared memory
    doc: How many times its present shared memory a block could have on this GPU. A third stage needs 1.5, and a tile of twice the side 2.
    unit: x
    value: device__attribute_max_shared_memory_per_block_optin / max(launch__shared_mem_per_block_static + launch__shared_mem_per_block_dynamic, 1)
  occupancy.cap_fits:
    title: A register cap could fit
    doc: 1 if the registers that allow one more block are at least twice a GEMM's accumulator registers, plus a few.
    caveat: Warps with roles divide the registers among themselves, so no cap is advised for them.
    first_supported: [launch__occupancy_next_registers > 2 * source__accumulator_registers + 8 and source__warp_roles == 0, pipe.tensor < 0.01]
