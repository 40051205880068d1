schema: 1
# `timeline` samples every metric whose name starts with "sampled." every few microseconds. These metrics may use only
# counters, and together they must fit into one pass.
roles: {fewest_samples: sampling.fewest, idle_phase: sampling.idle, full_phase: sampling.full, sampled_activity: sampled.sm.active}
metrics:
  sampled.dram.throughput: {title: DRAM, doc: DRAM's bytes as a share of its peak., unit: share, value: dram__bytes.sum.pct_of_peak_sustained_elapsed / 100}
  sampled.l2.throughput:
    title: L2
    doc: L2's sectors as a share of their peak.
    caveat: A replay gives the use of L2's busiest part, which takes several passes and can be higher.
    unit: share
    value: lts__t_sectors.avg.pct_of_peak_sustained_elapsed / 100
  sampled.sm.active: {title: SMs active, doc: The share of the SMs that held a warp., unit: share, value: sm__cycles_active.avg.pct_of_peak_sustained_elapsed / 100}
  sampled.compute.issue: {title: issue, doc: Instructions as a share of what all SMs could issue., unit: share, value: sm__inst_executed.avg.pct_of_peak_sustained_elapsed / 100}
  sampled.pipe.tensor: {title: tensor, doc: The share of all SMs' cycles in which the tensor pipe worked., unit: share, first_supported: [sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed / 100, sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed / 100]}
  sampled.dram.bytes: {title: DRAM bytes, doc: Bytes read and written., unit: byte, value: dram__bytes.sum}
  sampling.memory: {title: Busiest part of memory, doc: Of those that are sampled., unit: share, largest: [sampled.dram.throughput, sampled.l2.throughput]}
  sampling.compute: {title: Busiest compute unit, doc: Of those that are sampled., unit: share, largest: [sampled.compute.issue, sampled.pipe.tensor]}
  sampling.fewest: {title: Fewest samples, doc: 'A shorter kernel gets no figures, since its neighbours would weigh too much on them.', value: 5}
  sampling.idle: {title: An idle phase, doc: Fewer of the SMs than this have work., unit: share, value: 0.5}
  sampling.full: {title: A full phase, doc: More of the SMs than this have work., unit: share, value: 0.8}
