schema: 1
rule: unexplained-headroom
title: Far from its floor, for no reason that a rule knows
severity: info
last_resort: true
doc: The kernel takes much longer than its floor, and the other rules explain less than half of that. This says what it is busy with.
caveat: A hash, a random generator, a sort or a search may need all of this work, so this never warns.
thresholds:
  min_headroom: {value: 1.5, why: 'Well-tuned kernels have a headroom of up to 1.35, and the floor has an error of its own.'}
when: headroom > min_headroom
message: >-
  The kernel takes {headroom} as long as its floor. The busiest compute unit is the {sol.compute:label} ({sol.compute}), and the
  busiest part of memory is {sol.memory:label} ({sol.memory}).
cases:
  - when: work.instructions > 0
    text: >-
      Look at the lines that execute most. The commonest instructions are {work.main_family:label} ({work.main_family}),
      and {work.needed_share} of all are arithmetic on the data. If the algorithm needs the rest too, there is nothing to fix.
  - when: sol.highest < 0.6 and warp.main_state > 0
    text: 'No unit is near its peak; the commonest state of a warp is "{warp.main_state:label}" ({warp.main_state}).'
advice_for:
  library: >-
    The kernel belongs to a library. The caller can try another shape, type or layout, sizes that are multiples of 16 bytes, or fusing it
    with its neighbours.
location: {metric: work.instructions}
examples:
  - {given: {headroom: 2.4}, expect: fires, severity: info}
  - {given: {headroom: 1.2}, expect: clear}
