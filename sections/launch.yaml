schema: 1
section: LaunchStats
title: Launch
doc: The shape of the launch and what each block needs.
order: 30
sets: [basic, detailed, full]
metrics: [launch__grid_size, launch__block_size, launch__thread_count, launch__cluster_size, launch__registers_per_thread,
          launch__shared_mem_per_block_static, launch__shared_mem_per_block_dynamic, launch__local_mem_per_thread,
          device__attribute_multiprocessor_count, launch__waves_per_multiprocessor]
