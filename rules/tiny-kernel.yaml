schema: 1
rule: tiny-kernel
title: The kernel is shorter than its launch
severity: info
doc: The kernel is over before the GPU is busy. Nothing inside it can make it much faster, so this never warns.
caveat: It matters only if the program launches it often; `warpgauge launches` tells.
sections: [SpeedOfLight]
thresholds:
  launch_cost_ns: {value: 5000, why: About what it costs to launch a kernel and to fill and drain the GPU.}
  bound: {value: 0.6, why: A kernel that reaches a roof in that time is doing real work.}
when: duration < launch_cost_ns and sol.highest < bound
message: It runs for {duration}, about what a launch costs.
advice: Fuse it with its neighbours, batch several into one launch, or launch them as a CUDA graph.
examples:
  - {given: {duration: 2100, sol.highest: 0.01}, expect: fires, severity: info}
  - {given: {duration: 290000}, expect: clear}
