<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="warpgauge" tests="18" failures="11" errors="0">
  <testsuite name="warpgauge" tests="18" failures="11" errors="0" skipped="0">
    <testcase classname="warpgauge" name="fill(float*, unsigned long) (2048,1,1)x(256,1,1)">
    </testcase>
    <testcase classname="warpgauge" name="link_nodes(unsigned int*, unsigned int) (262144,1,1)x(256,1,1)">
      <failure message="Starting 262,144 blocks and waiting once for memory in each warp takes 98.7% of the time. A thread moves 4 B in 14 inst." type="little-work-per-thread">tests/reference/workloads.cu:24: Starting 262,144 blocks and waiting once for memory in each warp takes 98.7% of the time. A thread moves 4 B in 14 inst. [little-work-per-thread] Launch fewer threads with more work each: load 16 bytes at once, and several times before the first use. Indexing, barriers and the start are then shared by those elements.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: little-work-per-thread, kernel: '^link_nodes$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^link_nodes$' -k '^link_nodes$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="saxpy(float, float const*, float*) (262144,1,1)x(256,1,1)">
    </testcase>
    <testcase classname="warpgauge" name="copy_float4(float4 const*, float4*) (65536,1,1)x(256,1,1)">
    </testcase>
    <testcase classname="warpgauge" name="copy_strided(float const*, float*) (8192,1,1)x(256,1,1)">
      <failure message="Global accesses touch 2,359,296 sectors, 4.50x the ideal of 524,288 sectors." type="uncoalesced-global-access">tests/reference/workloads.cu:28: Global accesses touch 2,359,296 sectors, 4.50x the ideal of 524,288 sectors. [uncoalesced-global-access] Make neighbouring threads use neighbouring addresses. Let threadIdx.x run along the fastest index, store a structure of arrays, or reorder through a shared-memory tile.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: uncoalesced-global-access, kernel: '^copy_strided$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^copy_strided$' -k '^copy_strided$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="void transpose&lt;0&gt;(float const*, float*, int) (256,256,1)x(32,8,1)">
      <failure message="Shared accesses take 69,206,016 wavefronts, 16.5x the ideal of 4,194,304 wavefronts." type="shared-bank-conflicts">tests/reference/workloads.cu:36: Shared accesses take 69,206,016 wavefronts, 16.5x the ideal of 4,194,304 wavefronts. [shared-bank-conflicts] Spread a warp's addresses over the 32 banks. Pad each row of the tile by one element, or swizzle the column with the row.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: shared-bank-conflicts, kernel: '^transpose&lt;0&gt;$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^transpose&lt;0&gt;$' -k '^transpose$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="void transpose&lt;1&gt;(float const*, float*, int) (256,256,1)x(32,8,1)">
    </testcase>
    <testcase classname="warpgauge" name="ffma_peak(float*, float) (4224,1,1)x(256,1,1)">
    </testcase>
    <testcase classname="warpgauge" name="pointer_chase(unsigned int const*, unsigned int*) (1056,1,1)x(256,1,1)">
      <failure message="Warps spend 98.5% of their time waiting for loads, while memory runs at only 28.3% of its peak." type="long-scoreboard-dominated">tests/reference/workloads.cu:49: Warps spend 98.5% of their time waiting for loads, while memory runs at only 28.3% of its peak. [long-scoreboard-dominated] Put more loads in flight: issue several independent ones before using the first, load wider types, or keep reused data in shared memory.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: long-scoreboard-dominated, kernel: '^pointer_chase$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^pointer_chase$' -k '^pointer_chase$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="divergent(float*, float) (8448,1,1)x(256,1,1)">
      <failure message="An instruction works for 1.47 threads of a warp's 32 on average, so the compute throughput of 97.6% is mostly waste." type="warp-divergence">tests/reference/workloads.cu:54: An instruction works for 1.47 threads of a warp's 32 on average, so the compute throughput of 97.6% is mostly waste. [warp-divergence] Give the threads of a warp the same path. Sort or bucket the items by cost, or let the whole warp share one long item.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: warp-divergence, kernel: '^divergent$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^divergent$' -k '^divergent$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="small_grid(float*, float) (4,1,1)x(256,1,1)">
      <failure message="The grid has only 4 blocks for 132 SMs." type="small-grid">tests/reference/workloads.cu:59: The grid has only 4 blocks for 132 SMs. [small-grid] Split the work into more blocks, with fewer threads or less work in each, or run several such kernels on different streams. As it is, the SMs are active 3.0% of the time.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: small-grid, kernel: '^small_grid$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^small_grid$' -k '^small_grid$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="shared_limited(float const*, float*) (262144,1,1)x(64,1,1)">
      <failure message="Only 12.5% of the warp slots can be filled (achieved 9.8%), limited by shared memory." type="low-occupancy">tests/reference/workloads.cu:62: Only 12.5% of the warp slots can be filled (achieved 9.8%), limited by shared memory. [low-occupancy] Let more warps fit on each SM. A block takes 47.9 KiB of shared memory; at 44.5 KiB one more fits. Blocks of 512 threads with the same shared memory would allow 100.0%.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: low-occupancy, kernel: '^shared_limited$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^shared_limited$' -k '^shared_limited$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="local_array(float*, int) (4224,1,1)x(256,1,1)">
      <failure message="Local memory causes 1.03 GiB of traffic, 99.6% of all L1 traffic, from 512 B per thread." type="local-memory-traffic">tests/reference/workloads.cu:72: Local memory causes 1.03 GiB of traffic, 99.6% of all L1 traffic, from 512 B per thread. [local-memory-traffic] Index per-thread arrays only with constants (unroll the loops over them), so that they stay in registers; or compute the values, or move them to shared memory.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: local-memory-traffic, kernel: '^local_array$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^local_array$' -k '^local_array$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="special_functions(float*) (4224,1,1)x(256,1,1)">
    </testcase>
    <testcase classname="warpgauge" name="stray_double(float*) (4224,1,1)x(256,1,1)">
      <failure message="The XU pipe, for special functions and conversions, runs at 93.1% while the FMA pipe runs at 0.3%." type="slow-pipe">tests/reference/workloads.cu:82: The XU pipe, for special functions and conversions, runs at 93.1% while the FMA pipe runs at 0.3%. [slow-pipe] Send less work through the XU pipe. Its load is float/double conversions (17,301,504 inst), not FP64 arithmetic: a double has slipped into float code. Write constants as 0.5f and call the single-precision functions, such as sqrtf.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: slow-pipe, kernel: '^stray_double$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^stray_double$' -k '^stray_double$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="atomic_hotspot(float*, float const*) (1024,1,1)x(256,1,1)">
      <failure message="One L2 slice is busy with atomics 33.2% of the time, against 0.4% for the average slice." type="atomic-contention">tests/reference/workloads.cu:85: One L2 slice is busy with atomics 33.2% of the time, against 0.4% for the average slice. [atomic-contention] Reduce within each warp and block first and issue one atomic per block, or spread the updates over several copies.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: atomic-contention, kernel: '^atomic_hotspot$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^atomic_hotspot$' -k '^atomic_hotspot$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="barrier_imbalance(float*, float) (2112,1,1)x(512,1,1)">
      <failure message="Warps spend 88.8% of their time at barriers." type="barrier-dominated">tests/reference/workloads.cu:91: Warps spend 88.8% of their time at barriers. [barrier-dominated] Give the warps of a block equal work between barriers, use fewer barriers, or use smaller blocks so that others can run meanwhile.
To waive it, add under 'waivers:' in warpgauge.yaml: - {rule: barrier-dominated, kernel: '^barrier_imbalance$', reason: Accepted for now.}
To accept it into the baseline: warpgauge check --baseline warpgauge-baseline.yaml --update-baseline --only '^barrier_imbalance$' -k '^barrier_imbalance$' zoo.wgcap
</failure>
    </testcase>
    <testcase classname="warpgauge" name="tensor_fp16(float*) (2112,1,1)x(256,1,1)">
    </testcase>
  </testsuite>
</testsuites>
