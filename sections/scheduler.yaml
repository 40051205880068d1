schema: 1
section: SchedulerStats
title: Schedulers
doc: From the warps that a scheduler could hold to the one that it issues.
order: 50
sets: [detailed, full]
groups:
  - title: Warps per scheduler
    show: bars
    metrics: [scheduler.slots, scheduler.active, scheduler.eligible, scheduler.issued]
  - metrics: [scheduler.issue_slot_use, scheduler.no_eligible]
