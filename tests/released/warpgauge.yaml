schema: 1
definitions: [definitions]
fail_on: warning
baseline: ../recordings/zoo-baseline-v1.yaml
tolerance: {counts: 2%, time: 10%}
rules:
  tail-effect: off
  shared-bank-conflicts: {severity: error, thresholds: {min_ratio: 2}}
budgets:
  - {kernel: saxpy, metric: own.bytes_per_thread, max: 4}
  - {kernel: saxpy, metric: needed.time, max: 1 us}
waivers:
  - {rule: uncoalesced-global-access, kernel: strided, reason: The stride is the point of this kernel.}
