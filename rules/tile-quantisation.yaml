schema: 1
rule: tile-quantisation
title: Part of each edge tile lies outside the matrices
severity: info
doc: A dimension is not a multiple of the tile, so the tensor cores multiply padding.
caveat: The floor counts those MMAs as needed, so this gain comes on top of the headroom.
sections: [ComputeWorkloadAnalysis, SourceCounters]
thresholds:
  min_fill: {value: 0.85, why: Another tile size is likely to lose as much in other ways.}
when: pipe.tensor > 0.05 and pipeline.loop_mma > 0 and pipeline.tile_fill < min_fill
message: Only {pipeline.tile_fill} of the tiles' area lies inside the matrices, and the floor includes the MMAs on the rest.
advice: Choose a tile size that divides the dimensions, or dimensions that are multiples of the tile.
examples:
  - {given: {pipe.tensor: 0.8, pipeline.loop_mma: 1e5, pipeline.tile_fill: 0.6}, expect: fires}
  - {given: {pipe.tensor: 0.8, pipeline.loop_mma: 1e5, pipeline.tile_fill: 1}, expect: clear}
