schema: 1
experiment: no-retries
title: with each compare-and-swap tried once
doc: Takes out the branch back to a compare-and-swap that has failed.
change: remove
instructions: retries * threads
fix: gains-the-same
only_for_rules: true
