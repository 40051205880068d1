schema: 1
experiment: no-narrow-accesses
title: without the narrow accesses
doc: Takes out the global loads and stores of one or two bytes per thread.
change: remove
instructions: ((global_load or global_store) and width < 4) * executed
fix: may-gain-more  # wider accesses share their indexing too
by_line: true
only_for_rules: true
