schema: 1
experiment: uniform-constants
title: with uniform constant reads
doc: Gives all lanes of each read of constant memory one address.
change: broadcast
instructions: constant_look_up * executed
by_line: true
only_for_rules: true
