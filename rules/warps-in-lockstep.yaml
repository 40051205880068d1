schema: 1
rule: warps-in-lockstep
title: Every thread arrives at an mbarrier before it waits for data
severity: info
doc: >-
  The multiplying warps arrive at a stage's mbarrier to get a token to wait on, as cuda::barrier has them do. The phase then
  ends only when all have arrived, so the warpgroups run in step and leave the tensor cores idle at the same time.
caveat: No experiment can remove an arrival safely, so no gain is given.
sections: [ComputeWorkloadAnalysis, SourceCounters]
thresholds:
  busy_tensor: {value: 0.85, why: 'With more, little is left to gain.'}
when: pipe.tensor > 0.2 and pipe.tensor < busy_tensor and pipeline.token_arrivals > 0 and source__warp_roles > 0
message: The multiplying warps wait for one another at each stage, and the tensor cores are {pipe.tensor} busy.
advice: >-
  Track each stage's phase in a register, and wait with mbarrier.try_wait.parity without arriving. Let one thread of each
  warpgroup arrive to free the stage.
location: {metric: pipeline.token_arrivals}
examples:
  - {given: {pipe.tensor: 0.74, pipeline.token_arrivals: 1e5, source__warp_roles: 2}, expect: fires}
  - {given: {pipe.tensor: 0.74, pipeline.token_arrivals: 0}, expect: clear}
