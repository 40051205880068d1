# Accepted findings and figures; 'warpgauge check --update-baseline' writes this file.
schema: 1
device: 'NVIDIA H200'
driver: 'CUDA 13.0'
compiler: 'CUDA release 13.0, V13.0.88'
kernels:
  'atomic_hotspot(float*, float const*) (1024,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [atomic-contention]
    counts:
      instructions.warp: 98304
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 40960
    time: {ns: 462144, spread: 0.001, clock_mhz: 1977, cache_control: 'all'}
  'barrier_imbalance(float*, float) (2112,1,1)x(512,1,1)':
    chip: 'GH100'
    findings: [barrier-dominated]
    counts:
      instructions.warp: 23384064
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 135168
    time: {ns: 75616, spread: 0.011, clock_mhz: 1971, cache_control: 'all'}
  'copy_float4(float4 const*, float4*) (65536,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 6815744
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 16777216
    time: {ns: 124768, spread: 0.009, clock_mhz: 1991, cache_control: 'all'}
  'copy_strided(float const*, float*) (8192,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [uncoalesced-global-access]
    counts:
      instructions.warp: 851968
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 2359296
    time: {ns: 38432, spread: 0.027, clock_mhz: 1975, cache_control: 'all'}
  'divergent(float*, float) (8448,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [warp-divergence]
    counts:
      instructions.warp: 167337984
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 270336
    time: {ns: 164192, spread: 0.013, clock_mhz: 1978, cache_control: 'all'}
  'ffma_peak(float*, float) (4224,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 281217024
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 135168
    time: {ns: 280224, spread: 0.007, clock_mhz: 1978, cache_control: 'all'}
  'fill(float*, unsigned long) (2048,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 63160320
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 8388608
    time: {ns: 105856, spread: 0.007, clock_mhz: 1950, cache_control: 'all'}
  'link_nodes(unsigned int*, unsigned int) (262144,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 29360128
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 8388608
    time: {ns: 159360, spread: 0.001, clock_mhz: 1983, cache_control: 'all'}
  'local_array(float*, int) (4224,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [local-memory-traffic]
    counts:
      instructions.warp: 31595520
      local.sectors: 34450784
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 135168
    time: {ns: 286080, spread: 0.011, clock_mhz: 1972, cache_control: 'all'}
  'pointer_chase(unsigned int const*, unsigned int*) (1056,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [long-scoreboard-dominated]
    counts:
      instructions.warp: 9318144
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 4359168
    time: {ns: 196384, spread: 0.008, clock_mhz: 1978, cache_control: 'all'}
  'saxpy(float, float const*, float*) (262144,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 33554432
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 25165824
    time: {ns: 232032, spread: 0.007, clock_mhz: 1975, cache_control: 'all'}
  'shared_limited(float const*, float*) (262144,1,1)x(64,1,1)':
    chip: 'GH100'
    findings: [low-occupancy]
    counts:
      instructions.warp: 11010048
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 1048576
      smsp__sass_sectors_mem_global: 4194304
    time: {ns: 288736, spread: 0.004, clock_mhz: 1976, cache_control: 'all'}
  'small_grid(float*, float) (4,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [small-grid]
    counts:
      instructions.warp: 2122144
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 128
    time: {ns: 135232, spread: 0.01, clock_mhz: 1978, cache_control: 'all'}
  'special_functions(float*) (4224,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [slow-pipe]
    counts:
      instructions.warp: 35211264
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 135168
    time: {ns: 140320, spread: 0.012, clock_mhz: 1976, cache_control: 'all'}
  'stray_double(float*) (4224,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: [slow-pipe]
    counts:
      instructions.warp: 28250112
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 135168
    time: {ns: 144416, spread: 0.007, clock_mhz: 1975, cache_control: 'all'}
  'tensor_fp16(float*) (2112,1,1)x(256,1,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 18163200
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 0
      smsp__sass_sectors_mem_global: 67584
    time: {ns: 112544, spread: 0.012, clock_mhz: 1800, cache_control: 'all'}
  'void transpose<0>(float const*, float*, int) (256,256,1)x(32,8,1)':
    chip: 'GH100'
    findings: [shared-bank-conflicts]
    counts:
      instructions.warp: 65536000
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 69206016
      smsp__sass_sectors_mem_global: 16777216
    time: {ns: 338208, spread: 0.001, clock_mhz: 1979, cache_control: 'all'}
  'void transpose<1>(float const*, float*, int) (256,256,1)x(32,8,1)':
    chip: 'GH100'
    findings: []
    counts:
      instructions.warp: 65536000
      local.sectors: 0
      smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared: 4194304
      smsp__sass_sectors_mem_global: 16777216
    time: {ns: 150880, spread: 0.011, clock_mhz: 1961, cache_control: 'all'}
