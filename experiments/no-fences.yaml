schema: 1
experiment: no-fences
title: without its fences
doc: Takes out the memory fences, also those that ordered atomics bring with them.
cause: fences
change: remove
instructions: fence * executed
fix: gains-the-same
advice: Use relaxed atomics where nothing else depends on their order, and fence once after a loop.
