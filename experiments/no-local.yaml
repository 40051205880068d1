schema: 1
experiment: no-local
title: without local memory
doc: Takes out the loads and stores of spilled registers and of arrays with computed indices.
cause: local memory
change: remove
instructions: family.local * executed
fix: gains-the-same
advice: Index per-thread arrays only with constants, and keep fewer values live.
