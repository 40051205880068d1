schema: 1
# Kernels that are pipelines of asynchronous copies and warpgroup MMA. docs/pipelines.md explains the terms.
roles: {tensor_busy: pipe.tensor}
instruction_terms:
  warpgroup_mma: {opcodes: HGMMA IGMMA QGMMA BGMMA}
  bulk_fill: {contains: UBLKCP.S.G}
  fills_a_stage: {doc: It starts a copy from global to shared memory., value: opcode.UTMALDG or opcode.LDGSTS or bulk_fill}
  waits_for_all_mma: {contains: 'WARPGROUP.DEPBAR.LE gsb0, 0x0'}
  discards_result: {contains: ' RZ, ['}
  stages_an_operand:
    doc: A store to shared memory in the main loop, or a cp.async of single elements, as in a transposition. Wide plain copies and an MMA's own results do not count.
    value: in_main_loop and not from_mma and ((opcode.STS and not (copies and width >= 8)) or opcode.STSM or (opcode.LDGSTS and width < 8))

metrics:
  pipeline.$name:
    for_each:
      - {name: loop_mma, title: wgmma in the main loop, doc: Executions by warps., sum: executed * in_main_loop * warpgroup_mma}
      - {name: fills, title: Copies into stages, doc: 'TMA loads, bulk copies and cp.async.', sum: executed * fills_a_stage}
      - {name: tma_fills, title: TMA copies into stages, doc: TMA loads and bulk copies., sum: executed * (opcode.UTMALDG or bulk_fill)}
      - {name: loop_fills, title: Copies in the main loop, doc: Those that the multiplying warps start themselves., sum: executed * in_main_loop * fills_a_stage}
      - {name: drains, title: Waits for all wgmma, doc: Waits in the main loop that leave no wgmma in flight., sum: executed * in_main_loop * waits_for_all_mma}
      - name: token_arrivals
        title: Arrivals for a token
        doc: Arrivals of whole warps at an mbarrier in the main loop, whose result is the phase to wait for.
        sum: executed * in_main_loop * opcode.SYNCS * modifier.ARRIVE * (not discards_result and not alone)
    title: $title
    doc: $doc
    unit: inst
    sum_over_instructions: $sum
  pipeline.staged_bytes: {title: Operand bytes staged by threads, doc: What the main loop writes to shared memory other than as a wide copy., unit: byte, sum_over_instructions: threads * width * stages_an_operand}
  pipeline.copied_bytes: {title: Bytes that threads copy unchanged, doc: To shared memory in pieces of 8 bytes or more., unit: byte, sum_over_instructions: threads * width * (opcode.LDGSTS or copies) * (width >= 8)}
  pipeline.epilogue_sectors: {title: Sectors stored in the epilogue, doc: By threads and not by TMA., unit: sector, sum_over_instructions: in_epilogue * global_store * global_sectors}
  pipeline.epilogue_stores: {title: Stores in the epilogue, doc: Executions by warps., unit: inst, sum_over_instructions: in_epilogue * global_store * executed}
  pipeline.epilogue_lanes: {title: Stores in the epilogue by full warps, doc: What they would be with every lane storing., unit: inst, sum_over_instructions: in_epilogue * global_store * full_warps}
  source__warp_roles: {title: Warp roles, doc: The groups of warps that run code of their own. 0 if the warps do not part.}
  source__serialised_with_call: {title: Serialised wgmma beside a call, doc: 1 if a function whose wgmma is serialised calls another.}
  source__mma_warps: {title: Multiplying warps, doc: 'Those of a block whose role multiplies, or all if there are no roles.', unit: warp}
  launch__tma_tile_fill: {title: Fill of the TMA tiles, doc: The share of the loaded tiles that lies inside their tensor. The least of all descriptors., unit: share}

  pipeline.has_roles: {title: Its warps are specialised, doc: 0 if the machine code is not known., first_supported: [source__warp_roles > 0, 0]}
  pipeline.loads_by_tma:
    title: TMA does its loading
    doc: 1 if TMA loads most of its data, taking one of its copies as eight loads of a warp. 0 if the machine code is not known.
    first_supported: [8 * pipeline.tma_fills > work.global_loads, 0]
  pipeline.takes_turns:
    title: Loads and MMA take turns
    doc: 1 if the multiplying warps start their own copies, and none before the iteration that needs it.
    value: pipeline.loop_fills > 0 and pipeline.fills * pipeline.loop_mma < 1.001 * pipeline.loop_fills * work.warpgroup_mma
  pipeline.staged_share:
    title: Share of operands staged by threads
    doc: Of what reaches shared memory. With TMA loads, that is taken to be two thirds of L2's traffic.
    unit: share
    value: min(1, pipeline.staged_bytes / max(1, pipeline.staged_bytes + pipeline.copied_bytes, if(work.loads_by_descriptor > 0, l2.bytes / 1.5, 0)))
  pipeline.epilogue_share:
    title: Time of the epilogue's stores
    doc: As a share of the duration, if an SM stores one sector per cycle.
    unit: share
    value: min(1, 1e9 * pipeline.epilogue_sectors / (device__attribute_multiprocessor_count * clock * duration))
  pipeline.tensor_in_loop:
    title: Tensor pipe in the main loop
    doc: How busy the tensor cores are, leaving out the time of the launch and of the epilogue's stores, up to half of the duration.
    unit: share
    value: min(1, pipe.tensor / max(0.5, 1 - floor.launch - or_else(pipeline.epilogue_share, 0)))
  pipeline.tile_fill:
    title: Fill of the tiles
    doc: The share of the computed results that lies inside the matrices, judged by the TMA descriptors and by masked stores.
    unit: share
    value: min(or_else(launch__tma_tile_fill, 1), if(pipeline.epilogue_stores > 0 and work.stores_by_descriptor == 0, pipeline.epilogue_lanes / pipeline.epilogue_stores, 1))
  remaining.with_busy_tensor_cores:
    title: Duration with the tensor cores kept busy
    doc: The share of its duration that the kernel is estimated to take if only its MMAs and its present memory traffic set the time.
    unit: share
    may_exceed_one: true
    value: min(1, max(floor.job, floor.memory) + floor.launch)
