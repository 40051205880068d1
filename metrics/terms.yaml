schema: 1
# The glossary of `warpgauge explain`. The kinds "hardware unit", "term" and "counter suffix" are also used to explain
# the parts of a counter's name.
terms:
  sum: {kind: &suffix counter suffix, doc: The total over all instances of the unit.}
  avg: {kind: *suffix, doc: The mean over all instances of the unit., caveat: Idle instances count too.}
  min: {kind: *suffix, doc: The lowest of any instance of the unit.}
  max: {kind: *suffix, doc: The highest of any instance of the unit., caveat: 'Far above avg, it shows an imbalance.'}
  ratio: {kind: *suffix, doc: The quotient of two counters.}
  pct: {kind: *suffix, doc: 'A ratio as a percentage of its highest possible value, from 0 to 100.'}
  max_rate: {kind: *suffix, doc: The highest value that the ratio can have.}
  per_second: {kind: *suffix, doc: The count over the duration.}
  per_cycle_active: {kind: *suffix, doc: The count over the cycles in which the unit was active., caveat: 'An SM is active whenever it holds a warp, even a stalled one.'}
  per_cycle_elapsed: {kind: *suffix, doc: The count over all of the unit's cycles while the kernel ran.}
  peak_sustained: {kind: *suffix, doc: 'The most that the unit can keep up in a cycle. It is a constant of the chip, not a measurement.'}
  peak_sustained_active: {kind: *suffix, doc: The count that the peak rate would give over the active cycles.}
  peak_sustained_elapsed: {kind: *suffix, doc: The count that the peak rate would give over the elapsed cycles.}
  pct_of_peak_sustained_active:
    kind: *suffix
    doc: The count as a percentage of what the peak rate would give over the active cycles.
    caveat: For a pipe, those are the cycles in which the SM is active, not the pipe. One block on one SM can read 100% while the GPU is nearly idle.
  pct_of_peak_sustained_elapsed:
    kind: *suffix
    doc: The count as a percentage of what the peak rate would give over the whole duration.
    caveat: Idle units and a long tail lower it, however busy the working units are.

  gpu: {kind: &unit hardware unit, doc: The whole GPU.}
  gpc: {kind: *unit, doc: A graphics processing cluster. It is a group of SMs; the blocks of a thread block cluster share one.}
  tpc: {kind: *unit, doc: 'A texture processing cluster, which is a pair of SMs.'}
  sm: {kind: *unit, doc: 'A streaming multiprocessor. It runs whole blocks, and has four partitions and one L1.'}
  smsp: {kind: *unit, doc: 'One of an SM''s four partitions, with its own warp scheduler, registers and arithmetic pipes.'}
  l1tex: {kind: *unit, doc: 'An SM''s L1 cache, which is also its shared memory and its texture cache.'}
  lts: {kind: *unit, doc: A slice of the L2 cache. Each address belongs to one.}
  ltc: {kind: *unit, doc: A group of L2 slices.}
  dram: {kind: *unit, doc: 'The GPU''s own memory, HBM or GDDR, with one instance for each channel.'}
  fbpa: {kind: *unit, doc: A memory controller between L2 and DRAM.}
  idc: {kind: *unit, doc: The cache for constant loads with a computed index.}
  pcie: {kind: *unit, doc: The link to the host.}

  warp: {kind: term, doc: 32 threads of a block that are scheduled together and share each instruction.}
  lane: {kind: term, doc: A thread's place in its warp.}
  sector:
    kind: term
    doc: 32 aligned bytes, the least that the caches move. Four make a cache line.
    caveat: 4 sectors per request is perfect only for 4-byte accesses; 8 and 16 are perfect for 8 and 16 bytes.
  request: {kind: term, doc: 'What one memory instruction of a warp asks of L1, however many sectors that takes.'}
  wavefront: {kind: term, doc: The part of a request that L1 or shared memory can serve in one cycle. Bank conflicts split a request into more.}
  bank:
    kind: term
    doc: One of shared memory's 32 columns, each 4 bytes wide. Accesses to different words of one bank are serialised.
    caveat: Threads that read the same word do not conflict.
  coalescing: {kind: term, doc: Serving a warp's accesses with few sectors. See global.sectors_over_ideal., caveat: 'What counts is which sectors the warp touches, not the order of its threads.'}
  scoreboard:
    kind: term
    doc: >-
      One of a warp's six counters for results that take a variable time. The producer, such as a load, raises it, and
      an instruction that needs the result waits until it falls. See long_scoreboard and short_scoreboard.
    caveat: The stall is charged to the instruction that waits, not to the producer. On sm_80 and later, MMA does not in general wait on one.
  occupancy:
    kind: term
    doc: The share of an SM's warp slots that hold a warp. See occupancy.theoretical and occupancy.achieved.
    caveat: More is not always faster. The slots differ too; each of 4 schedulers has 16 on Volta, GA100 and Hopper, and 8 on Turing.
  eligible: {kind: term, doc: 'A warp whose next instruction could issue now, because its operands and its pipe are ready.'}
  stall: {kind: term, doc: A cycle in which a warp cannot issue., caveat: It costs nothing while another warp can.}
  pipe: {kind: term, doc: 'An execution unit for one class of instructions, such as fma, alu, xu, lsu or tensor.'}
  divergence:
    kind: term
    doc: Threads of one warp taking different paths, which then run one after another. See lanes.active.
    caveat: Different warps may take different paths at no cost.
  predication: {kind: term, doc: 'Turning an instruction off for some threads, in place of a branch. It still takes its issue slot.'}
  wave: {kind: term, doc: As many blocks as the GPU holds at once., caveat: A grid of 1.1 waves can take as long as one of 2.}
  spill: {kind: term, doc: 'A value that the compiler keeps in local memory, for lack of registers.'}
  intensity: {kind: term, doc: Operations for each byte moved., caveat: 'It differs at L1, L2 and DRAM, because each sees other traffic.'}
  roofline:
    kind: term
    doc: The most operations per second at each intensity, which is the lower of the compute peak and the intensity times the bandwidth.
    caveat: A point far below both is bound by latency, or by work that is not arithmetic.
  ridge: {kind: term, doc: The intensity at which the roofline's slope meets its roof.}
  latency: {kind: term, doc: 'The time from an instruction to its result. By Little''s law, hiding it takes latency times throughput of work in flight.'}
  replay: {kind: term, doc: 'Running a kernel again from the same memory, because the hardware counts only a few things in one pass.', caveat: Counters of different passes disagree if the kernel is not deterministic.}
  ptx: {kind: term, doc: The portable assembly language that is compiled to SASS., caveat: Its registers and instruction counts are not those that run.}

  LDG: {kind: &opcode SASS opcode, doc: Loads from global memory., caveat: Its wait shows as a long scoreboard stall on the first instruction that uses the result.}
  STG: {kind: *opcode, doc: Stores to global memory. The warp does not wait for it.}
  LDS: {kind: *opcode, doc: Loads from shared memory., caveat: Its wait shows as a short scoreboard stall on the first instruction that uses the result.}
  STS: {kind: *opcode, doc: Stores to shared memory.}
  LDL: {kind: *opcode, doc: Loads from the thread's stack., caveat: Local memory is as far away as global memory.}
  STL: {kind: *opcode, doc: Stores to the thread's stack.}
  LDC: {kind: *opcode, doc: 'Loads from constant memory, which holds the kernel''s arguments too.'}
  FFMA: {kind: *opcode, doc: 'a * b + c in single precision, rounded once. It counts as two operations.'}
  DFMA: {kind: *opcode, doc: 'a * b + c in double precision, rounded once. It counts as two operations.'}
  HFMA2: {kind: *opcode, doc: 'a * b + c on a pair of 16-bit floats.', caveat: The compiler also uses it to put a constant in a register.}
  IMAD: {kind: *opcode, doc: 'a * b + c on integers, on the FMA pipe. IMAD.WIDE makes most addresses.', caveat: IMAD.MOV is only a move.}
  LOP3: {kind: *opcode, doc: 'Any bitwise function of three inputs, given as a truth table.'}
  ISETP: {kind: *opcode, doc: Compares integers and sets a predicate.}
  S2R: {kind: *opcode, doc: 'Reads a special register, such as threadIdx.x.'}
  SHFL: {kind: *opcode, doc: Exchanges registers among a warp's threads.}
  BAR: {kind: *opcode, doc: 'A barrier for the block, as from __syncthreads().'}
  BSSY: {kind: *opcode, doc: Names the place where threads that are about to diverge will meet again.}
  BSYNC: {kind: *opcode, doc: Waits for the threads that diverged since BSSY.}
  HMMA: {kind: *opcode, doc: A warp's matrix multiply-accumulate on 16-bit or TF32 inputs., caveat: 'On sm_80 and later it stalls as math pipe throttle or wait, and not in general on a short scoreboard.'}
  HGMMA: {kind: *opcode, doc: Hopper's asynchronous matrix multiply-accumulate by a group of four warps.}
