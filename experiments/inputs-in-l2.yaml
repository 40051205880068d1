schema: 1
experiment: inputs-in-l2
title: with its inputs in L2
doc: Runs the launch twice without evicting L2, and times the second.
cause: waiting for DRAM
change: warm-l2
when: launch__l2_evicted and dram.bytes_read < device__attribute_l2_cache_size
advice: Inside the program, the kernel before it may leave these inputs in L2. If not, fuse the two, or put more loads in flight.
