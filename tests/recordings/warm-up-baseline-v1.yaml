# Accepted findings and figures; 'warpgauge check --update-baseline' writes this file.
schema: 1
device: 'NVIDIA H100 80GB HBM3'
driver: 'CUDA 13.0'
compiler: 'CUDA release 13.0, V13.0.88'
rules:
  - atomic-contention
  - barrier-dominated
  - costly-math-routines
  - few-loads-in-flight
  - fp64-heavy
  - frequent-warp-reductions
  - idle-tensor-cores
  - instruction-cache-misses
  - integer-division
  - little-work-per-thread
  - local-memory-traffic
  - long-scoreboard-dominated
  - low-issue-rate
  - low-occupancy
  - low-register-reuse
  - memory-queue-throttle
  - narrow-accesses
  - partial-warps
  - refetched-from-dram
  - refetched-from-l2
  - register-limited-occupancy
  - register-spills
  - serial-section
  - shared-bank-conflicts
  - shared-tree-reduction
  - short-scoreboard-dominated
  - slow-pipe
  - sm-imbalance
  - small-grid
  - tail-effect
  - tiny-kernel
  - uncoalesced-global-access
  - unexplained-headroom
  - unfused-multiply-add
  - warp-divergence
  - wide-but-shallow
  - wide-index-arithmetic
kernels:
  'pick(float*, float const*, unsigned int, unsigned int, unsigned int) (1056,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    arguments: [-1, -1, 4194304, 1, 16777215]
    counts:
      instructions.warp: 1314816
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 1048576
    time: {ns: 13920, spread: 0.028, clock_mhz: 1837, cache_control: 'all'}
  'pick(float*, float const*, unsigned int, unsigned int, unsigned int) (1056,1,1)x(256,1,1), argument set 2':
    chip: 'GH100'
    findings: []
    arguments: [-1, -1, 16777216, 1, 16777215]
    counts:
      instructions.warp: 4853760
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 4194304
    time: {ns: 52544, spread: 0.007, clock_mhz: 2034, cache_control: 'all'}
  'pick_by_structure(Picking) (1056,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    arguments: [-1, -1, -1, -1, 28255, 40503, 6983, 0]
    counts:
      instructions.warp: 1314816
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 1048576
    time: {ns: 12960, spread: 0.025, clock_mhz: 1938, cache_control: 'all'}
  'pick_by_structure(Picking) (1056,1,1)x(256,1,1), argument set 2':
    chip: 'GH100'
    findings: []
    arguments: [-1, -1, -1, -1, 47487, 40503, 6983, 0]
    counts:
      instructions.warp: 4853760
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 4194304
    time: {ns: 53120, spread: 0.002, clock_mhz: 1977, cache_control: 'all'}
