schema: 1
rule: long-scoreboard-dominated
title: Warps mostly wait for loads
severity: warning
doc: Warps spend most of their time waiting for global or local memory, while no unit is near its peak.
caveat: A chain of dependent loads may be inherent in the algorithm; then only more chains at once help.
sections: [WarpStateStats]
symptom_of: [uncoalesced-global-access, local-memory-traffic, low-occupancy, small-grid, atomic-contention]
thresholds:
  min_share: {value: 0.5, why: 'Below half, another state matters as much.'}
  bound: {value: 0.6, why: 'At a roof, waiting is how a kernel is held to it, and hiding latency gains nothing.'}
  min_duration_ns: {value: 10000, why: A shorter kernel is mostly one round trip to memory whatever it does.}
when: stall.long_scoreboard > min_share and sol.highest < bound
harmless:
  - {when: duration < min_duration_ns, text: The kernel is too short for hiding latency to help.}
message: Warps spend {stall.long_scoreboard} of their time waiting for loads, while memory runs at only {sol.memory} of its peak.
advice: >-
  Put more loads in flight: issue several independent ones before using the first, load wider types, or keep reused data
  in shared memory.
location: {stalls: [long_scoreboard], opcodes: [LDG, LD, LDL, TEX, TLD]}
examples:
  - {given: {stall.long_scoreboard: 0.98, sol.highest: 0.38, duration: 203000}, expect: fires, severity: warning}
  - {given: {stall.long_scoreboard: 0.9, sol.highest: 0.82}, expect: clear}
  - {given: {sol.highest: 0.3}, expect: unknown}
