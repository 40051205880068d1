schema: 1
# The counts that a baseline stores for each kernel, which are identical in every run. The value of each entry says how
# to find the source line to blame when the count rises.
gated_counts:
  instructions.warp: {}
  smsp__sass_sectors_mem_global: {excess: global_sectors}
  smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: {excess: shared_wavefronts}
  local.sectors: {families: [local]}
# The metrics that `check` measures first when there are many launches. They take two passes and, together with the
# instruction counts, rule out every warning for most tuned kernels.
first_round: [duration, clock, sm.active, sm.balance, dram.throughput, dram.bytes, l2.bytes, instructions.warp, compute.issue,
              pipe.fma, pipe.alu, pipe.xu, pipe.tensor, lanes.working, local.sectors, global_load.requests, occupancy.achieved,
              atomic.hottest_slice, atomic.average_slice, l2.link_throughput]
# What a launch gets if it cannot be replayed, the most telling first. On Hopper they fill one pass.
one_pass: [duration, clock, sm.active, dram.bytes, dram.throughput, pipe.tensor, l2.bytes, instructions.warp, pipe.fma, pipe.alu,
           occupancy.achieved]
# What `diff` may cite to explain a change.
explaining: [instructions.warp, smsp__sass_sectors_mem_global, smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared, local.sectors,
             atomic.sectors, lanes.working, launch__registers_per_thread, launch__grid_size, occupancy.achieved, sm.active,
             dram.throughput, l1.throughput, pipe.fma, pipe.fp64, pipe.xu, pipe.tensor, stall.long_scoreboard,
             stall.short_scoreboard, stall.barrier, stall.lg_throttle, stall.mio_throttle, stall.no_instruction]
# Intermediate values of the models behind the floor and the speedup estimates. They can change in any release, so
# reports list them only when asked for by name, and the reference omits them. `explain` still evaluates them.
internal: [estimate.*, launch__has_warning, registers.*, floor.*, needed.*, pipeline.*, probe.*, model.*, product.*, remaining.*, tensor.*, time.*, work.*]
