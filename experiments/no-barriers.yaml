schema: 1
experiment: no-barriers
title: without its barriers
doc: Takes out every __syncthreads().
cause: waiting at barriers
change: remove
instructions: opcode.BAR * executed
fix: may-gain-more  # the slowest warp takes as long without barriers, but not with equal work
advice: Give the warps equal work between barriers, use two buffers so that one barrier per step is enough, or use smaller blocks.
