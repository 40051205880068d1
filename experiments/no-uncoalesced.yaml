schema: 1
experiment: no-uncoalesced
title: without the uncoalesced accesses
doc: Takes out the global accesses that touch at least a third more sectors than they need.
change: remove
instructions: (excess_sectors > 0.25 * global_sectors) * excess_sectors
by_line: true
only_for_rules: true
