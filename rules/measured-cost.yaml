schema: 1
rule: measured-cost
title: An experiment gains time that no rule explains
severity: info
reports_experiments: true
doc: The kernel is much faster with one thing taken out or changed. The finding names that thing and its costliest line.
caveat: Work that the algorithm needs cannot simply be taken out, so this never warns.
thresholds:
  min_headroom: {value: 1.15, why: 'Nearer to the floor, all that an experiment takes out is needed work.'}
when: headroom > min_headroom
message: The kernel takes {headroom} as long as its floor.
advice_for:
  library: The kernel belongs to a library. The caller can try another shape or type, or fusing it with its neighbours.
examples:
  - {given: {headroom: 2.4}, expect: fires, severity: info}
  - {given: {headroom: 1}, expect: clear}
