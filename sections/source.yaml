schema: 1
section: SourceCounters
title: Source
doc: Where in the code the time goes, from PC sampling and a count of every instruction.
order: 100
sets: [full]
groups:
  - show: hot_lines
    metrics: [source__samples, smsp__sass_inst_executed, source__excess_global_sectors, source__excess_shared_wavefronts]
